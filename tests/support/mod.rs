//! A real control plane on loopback, with only KubeEdge's side played. The benchmarks use it too.

pub mod assets;
pub mod cluster;
pub mod http;
pub mod kubeedge;
pub mod process;
pub mod run;
