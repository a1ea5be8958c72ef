//! The same read over a link of 10 Mbit/s with 100 ms there and back.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::RESOURCES;
use crate::cost::{measure, measure_finding, print_row, speedup};
use crate::support::cluster::Cluster;

const BYTES_PER_SECOND: f64 = 10e6 / 8.0;
const ONE_WAY: Duration = Duration::from_millis(50);

/// One direction, which all connections share.
struct Wire {
    busy_until: Mutex<Instant>,
    bytes: AtomicUsize,
}

pub fn compare(cluster: &Cluster, expected: &[String]) {
    let [up, down] = [(); 2].map(|()| {
        Arc::new(Wire {
            busy_until: Mutex::new(Instant::now()),
            bytes: AtomicUsize::new(0),
        })
    });
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let flag = format!("--server https://{}", listener.local_addr().unwrap());
    std::thread::spawn({
        let (down, port) = (Arc::clone(&down), cluster.port);
        move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                carry(&client, &server, &up);
                carry(&server, &client, &down);
            }
        }
    });
    let megabytes = || down.bytes.swap(0, Ordering::Relaxed) as f64 / 1e6;

    let kubectl = measure(
        cluster,
        &format!("kubectl get {RESOURCES} -A -o json {flag} | jq '.items | length'"),
    );
    print_row(
        "`kubectl get` piped to jq, at 10 Mbit/s and 100 ms",
        kubectl,
        &format!("{:.1} MB moved", megabytes()),
    );

    let doctor = measure_finding(cluster, &format!("{} {flag}", crate::LISTS_ONLY), expected);
    let ratio = format!(
        "{}, {:.1} MB moved",
        speedup(doctor.seconds, kubectl),
        megabytes()
    );
    print_row("`doctor` on the API alone, on that link", doctor, &ratio);
}

fn carry(from: &TcpStream, to: &TcpStream, wire: &Arc<Wire>) {
    let (mut from, mut to, wire) = (
        from.try_clone().unwrap(),
        to.try_clone().unwrap(),
        Arc::clone(wire),
    );
    to.set_nodelay(true).unwrap();
    // Enough is under way to keep the wire busy, and little enough that connections share it.
    let (sender, under_way) = mpsc::sync_channel(8);

    std::thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            wire.bytes.fetch_add(length, Ordering::Relaxed);
            let arrival = {
                let mut busy_until = wire.busy_until.lock().unwrap();
                *busy_until = Instant::now().max(*busy_until)
                    + Duration::from_secs_f64(length as f64 / BYTES_PER_SECOND);
                *busy_until + ONE_WAY
            };
            if sender.send((arrival, buffer[..length].to_vec())).is_err() {
                return;
            }
        }
    });
    std::thread::spawn(move || {
        for (arrival, bytes) in under_way {
            std::thread::sleep(arrival.saturating_duration_since(Instant::now()));
            if to.write_all(&bytes).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Write);
    });
}
