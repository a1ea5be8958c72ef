//! Logs of kube-controller-manager, cloudcore, kubelet and edgecore. Names and times are kept, never a line.

mod line;
mod rules;

use std::collections::HashMap;

pub use line::is_json_line;

use self::line::{Line, PLACEHOLDER_YEAR};
use crate::model::{ObjectRef, Span, Text, Time};
use crate::snapshot::{Observation, Signal, Source};

pub fn pattern(source: &'static str) -> regex::bytes::Regex {
    let built = regex::bytes::RegexBuilder::new(source)
        .unicode(false)
        .build();
    built.expect("patterns are constants, and the tests use each of them")
}

pub struct LogReader {
    source: Text,
    sightings: Vec<Observation>,
    /// Where the latest sighting of each subject is, so that a repeat can extend it.
    latest: HashMap<(Option<Text>, Option<ObjectRef>, Option<Text>), usize>,
    /// The node that a kubelet's log is from, which most of its lines do not say.
    own_node: Text,
    time: Option<Time>,
    lines: usize,
}

impl LogReader {
    pub fn new(source: &str) -> Self {
        let (sightings, latest, own_node) = Default::default();
        Self {
            source: source.into(),
            sightings,
            latest,
            own_node,
            time: None,
            lines: 0,
        }
    }

    /// How many lines were recognisably from a log.
    pub fn lines(&self) -> usize {
        self.lines
    }

    pub fn read_line(&mut self, raw: &[u8]) {
        let line = Line::parse(raw);
        self.time = line.time.or(self.time);
        let sighting = rules::sighting_in(&line.message);
        self.lines += usize::from(line.has_header || sighting.is_some());
        if let Some(node) = rules::own_node_in(&line.message) {
            self.own_node = node.into();
        }
        let Some(mut sighting) = sighting else { return };
        if is_told_by_the_node(sighting.signal) && sighting.node.is_none() {
            sighting.node = Text::optional(self.own_node.non_empty().unwrap_or(&line.host));
        }
        let subject = (
            sighting.node.clone(),
            sighting.object.clone(),
            sighting.uid.clone(),
        );
        let previous = self
            .latest
            .get(&subject)
            .map(|index| &mut self.sightings[*index]);
        let is_recent = |last: Option<Time>| {
            last.zip(self.time)
                .is_none_or(|(last, time)| (Span::ZERO..=Span::MINUTE).contains(&(time - last)))
        };
        // Each time-out ends another group of pods, and a failed pod is logged once and then sent as an Event.
        let may_repeat = sighting.signal != Signal::ShutdownTimedOut;
        match previous.filter(|previous| {
            may_repeat && previous.signal == sighting.signal && is_recent(previous.last)
        }) {
            Some(run) => (run.last, run.count) = (self.time, run.count.saturating_add(1)),
            None => {
                self.latest.insert(subject, self.sightings.len());
                self.sightings.push(Observation {
                    first: self.time,
                    last: self.time,
                    source: Source::Stream(self.source.clone()),
                    ..sighting
                });
            }
        }
    }

    pub fn finish(mut self) -> Vec<Observation> {
        for sighting in self
            .sightings
            .iter_mut()
            .filter(|each| is_told_by_the_node(each.signal) && each.node.is_none())
        {
            sighting.node = Text::optional(&self.own_node);
        }
        self.sightings
    }
}

fn is_told_by_the_node(signal: Signal) -> bool {
    use crate::snapshot::Signal::*;

    matches!(
        signal,
        PodRejected
            | ShutdownStarted
            | ShutdownKillingPod
            | ShutdownKilledPod
            | ShutdownTimedOut
            | ShutdownEnded
    )
}

/// How to choose the year that klog leaves out.
#[derive(Clone, Copy)]
pub enum Year {
    Around(Time),
    Before(Time),
}

/// Gives each sighting its year, and sorts them by time. Those of one second keep the order of their log.
pub fn put_in_order(history: &mut [Observation], year: Year) {
    // klog writes local time, which can be most of a day ahead.
    let latest = match year {
        Year::Around(time) => time + Span::minutes(183 * 24 * 60),
        Year::Before(time) => time + Span::minutes(24 * 60),
    };
    let civil = |time: Time| jiff::tz::TimeZone::UTC.to_datetime(time.timestamp());
    let dated = |time: Time| {
        let in_year = |year| {
            Some(Time::from(
                jiff::tz::TimeZone::UTC
                    .to_timestamp(civil(time).with().year(year).build().ok()?)
                    .ok()?,
            ))
        };
        let years = (0..9)
            .map(|back| civil(latest).year() - back)
            .filter(|_| civil(time).year() == PLACEHOLDER_YEAR);
        years
            .filter_map(in_year)
            .find(|candidate| *candidate <= latest)
            .unwrap_or(time)
    };
    for sighting in history.iter_mut() {
        (sighting.first, sighting.last) = (sighting.first.map(dated), sighting.last.map(dated));
    }
    history.sort_by_key(|sighting| sighting.first);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const TIMEOUT: &str = "E1231 23:59:58.288529      96 node_session.go:174] timeout to receive keepalive for node edge-a";

    fn read(lines: &str) -> Vec<Observation> {
        let mut reader = LogReader::new("test.log");
        lines
            .lines()
            .for_each(|line| reader.read_line(line.as_bytes()));
        let mut history = reader.finish();
        put_in_order(
            &mut history,
            Year::Around("2027-01-01T00:10:00Z".parse().unwrap()),
        );
        history
    }

    #[test]
    fn every_wrapping_gives_the_same_sighting() {
        let quoted = serde_json::to_string(TIMEOUT).unwrap();
        for line in [
            TIMEOUT.to_owned(),
            format!("Dec 31 23:59:58 host cloudcore[96]: {TIMEOUT}\r"),
            format!("2027-01-01T07:59:58+0800 host cloudcore[96]: {TIMEOUT}"),
            format!("[pod/cloudcore-5d/cloudcore] 2026-12-31T23:59:58.288529000Z {TIMEOUT}"),
            format!(r#"{{"log":{quoted},"stream":"stderr","time":"2026-12-31T23:59:58.2Z"}}"#),
            r#"{"ts":1798761598288.5,"caller":"session/node_session.go:174","msg":"timeout to receive keepalive for node edge-a\n"}"#.into(),
            r#"Dec 31 23:59:58 host cloudcore[96]: {"ts":1798761598.2,"msg":"timeout to receive keepalive for node edge-a"}"#.into(),
        ] {
            let seen: Vec<_> = read(&line).into_iter().map(|each| (each.signal, each.node.unwrap(), each.first)).collect();
            assert_eq!(seen, [(Signal::KeepaliveTimeout, "edge-a".into(), "2026-12-31T23:59:58Z".parse().ok())], "{line}");
        }
    }

    #[test]
    fn a_log_may_cross_new_year() {
        let history = read(&format!(
            "{TIMEOUT}\nI0101 00:00:03.1 96 handler.go:1] edge node edge-a for project p connected"
        ));
        assert_eq!(
            history[1].first.unwrap() - history[0].first.unwrap(),
            Span::seconds(5)
        );
    }

    #[test]
    fn text_inside_a_message_is_not_a_message() {
        assert_eq!(
            read(
                "E1231 23:59:58.2 96 a.go:1] msg content: timeout to receive keepalive for node hunter2"
            ),
            []
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_line_gives_at_most_a_name(place in 0..TIMEOUT.len(), junk in prop::collection::vec(any::<u8>(), 0..12)) {
            let mut reader = LogReader::new("test.log");
            reader.read_line(&[&TIMEOUT.as_bytes()[..place], &junk, &TIMEOUT.as_bytes()[place..]].concat());
            for sighting in reader.finish() {
                prop_assert!(sighting.node.unwrap_or_default().chars().all(|c| c.is_ascii_alphanumeric() || "-./:_".contains(c)));
            }
        }
    }
}
