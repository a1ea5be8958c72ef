//! A node's `/stats/summary`, as `kubectl get --raw` saves it.

use crate::collect::{json, summary};
use crate::model::HasMeta;
use crate::snapshot::{Answer, FileProblem, Probe, ReadFailure, Snapshot};

/// An answer that is not a summary, and so does not name its node. Only the file's name can tell
/// the node.
#[derive(Clone)]
pub(super) struct UnnamedAnswer {
    file: String,
    answer: Answer,
}

impl UnnamedAnswer {
    /// `None` unless the line is what edgecore answers in place of a summary.
    pub fn of_error(file: &str, line: &[u8]) -> Option<Self> {
        summary::fault_of_node(line).map(|answer| Self {
            file: file.into(),
            answer,
        })
    }

    /// A closed tunnel answers with nothing. `None` unless the file is named like a summary.
    pub fn of_empty_file(file: &str) -> Option<Self> {
        base_name(file).contains("summary").then(|| Self {
            file: file.into(),
            answer: Answer::SessionClosed,
        })
    }
}

/// Returns whether the document was meant to be a summary.
pub(super) fn add_summary(snapshot: &mut Snapshot, file: &str, document: &[u8]) -> bool {
    let has_node_name = json::member(document, "node")
        .and_then(|node| json::member(node, "nodeName"))
        .is_some();
    if !has_node_name {
        return false;
    }

    match summary::parse(document) {
        Some((node, summary)) => {
            snapshot.add_saved_probe(Probe::from_file(node, Answer::Summary(summary)))
        }
        None => snapshot.add_failure(ReadFailure::of_file(file, FileProblem::InvalidSummary)),
    }
    true
}

/// Assigns each answer to the edge node whose name is in the file's name. The longest match wins.
pub(super) fn add_to_nodes(snapshot: &mut Snapshot, answers: Vec<UnnamedAnswer>) {
    for UnnamedAnswer { file, answer } in answers {
        let named = snapshot
            .edge_nodes()
            .filter(|node| has_word(base_name(&file), node.name()));

        match named.max_by_key(|node| node.name().len()) {
            Some(node) => {
                snapshot.add_saved_probe(Probe::from_file(node.metadata.name.clone(), answer))
            }
            None => snapshot.add_failure(ReadFailure::of_file(
                &file,
                FileProblem::AnswerOfUnknownNode,
            )),
        }
    }
}

fn base_name(file: &str) -> &str {
    file.rsplit(['/', '\\', ':']).next().unwrap_or(file)
}

/// Whether `text` has `word` as a whole word. For example, `summary-edge-12.json` lacks `edge-1`.
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}
