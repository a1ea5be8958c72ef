//! Label selectors, as `-l` takes them.

use std::str::FromStr;

use super::placement::Requirement;
use super::{Labels, Text};

#[derive(Clone, Debug, Default)]
pub struct Selector(Vec<Requirement>);

impl Selector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|rule| rule.matches(labels.get(&rule.key)))
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let terms = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let parse = |term: &str| {
            requirement(term.trim())
                .ok_or_else(|| format!("cannot read {term:?}; write key=value, key!=value, key, !key or key in (a,b)"))
        };
        terms.map(parse).collect::<Result<_, _>>().map(Self)
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let (key, operator, values) = if let Some((head, set)) = term.split_once('(') {
        let (key, operator) = head.trim().split_once(' ')?;
        let operator = [("in", "In"), ("notin", "NotIn")].iter().find(|(word, _)| *word == operator.trim())?.1;
        (key, operator, set.strip_suffix(')')?.split(',').collect())
    } else if let Some((key, operator, value)) = [("!=", "NotIn"), ("==", "In"), ("=", "In"), (">", "Gt"), ("<", "Lt")]
        .iter()
        .find_map(|(sign, operator)| term.split_once(sign).map(|(key, value)| (key, *operator, value)))
    {
        (key, operator, vec![value])
    } else if let Some(key) = term.strip_prefix('!') {
        (key, "DoesNotExist", Vec::new())
    } else {
        (term, "Exists", Vec::new())
    };
    let is_word = |word: &str| word.trim().chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    (!key.trim().is_empty() && is_word(key) && values.iter().all(|value| is_word(value))).then(|| Requirement {
        key: key.trim().into(),
        operator: operator.into(),
        values: values.iter().map(|value| Text::from(value.trim())).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_kubectl_matches() {
        let labels: Labels = serde_json::from_str(r#"{"site": "north", "edge": "", "rack": "7"}"#).unwrap();
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
        for text in ["", "site=north", "site==north,edge", "edge=", "!gpu", "gpu!=a", "site in (north, b),rack>6"] {
            assert!(matches(text), "{text}");
        }
        for text in ["site=south", "gpu", "!edge", "site notin (a,north)", "site=north,gpu=", "rack<7"] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["=a", "a in b", "a in (b", "a,,b", "a=b=c", "a b"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
