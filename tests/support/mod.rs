//! A real control plane on loopback. Only KubeEdge is simulated. The benchmarks use this too.

pub mod assets;
pub mod cluster;
pub mod http;
pub mod kubeedge;
pub mod process;
pub mod run;
pub mod served;
