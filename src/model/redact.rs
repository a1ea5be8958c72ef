//! Removes credentials from URLs and images: the user and password before an `@`, and the query.

use std::borrow::Cow;

/// The text that replaces credentials, so that an invalid image still looks invalid.
pub const REDACTED: &str = "REDACTED";

const WORD_BOUNDARIES: [char; 5] = [' ', '"', '\n', '\r', '\t'];

/// Removes the credentials from each URL and image in any text. A name such as
/// `oidc:alice@example.com` stays, because objects are found by name.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let mut cleaned = String::new();
    let mut copied = 0;
    let mut end = 0;

    while let Some(offset) = memchr::memchr2(b'@', b'?', &text.as_bytes()[end..]) {
        let sign = end + offset;
        let start = text[..sign]
            .rfind(WORD_BOUNDARIES)
            .map_or(0, |boundary| boundary + 1);
        end = text[sign..]
            .find(WORD_BOUNDARIES)
            .map_or(text.len(), |length| sign + length);

        // The punctuation after a word belongs to the sentence.
        let word = text[start..end].trim_end_matches([':', ',', ';', ')', '\\']);
        if let Some(word_cleaned) = clean_word(word) {
            cleaned += &text[copied..start];
            cleaned += &word_cleaned;
            copied = start + word.len();
        }
    }

    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(cleaned + &text[copied..])
}

/// Removes the credentials from a text that is exactly one image, so the password may contain any
/// character. `None` if the image has no credentials.
pub(super) fn image_without_credentials(image: &str) -> Option<String> {
    let (user, rest) = split_user(image)?;
    // `nginx@latest` is only a mistyped tag.
    let is_credentials = user.contains(':') || user.contains(REDACTED) || rest.contains('/');
    is_credentials.then(|| format!("{REDACTED}@{rest}"))
}

/// The word with its credentials replaced. `None` if the word has no credentials.
fn clean_word(word: &str) -> Option<String> {
    match word.split_once("://") {
        Some((scheme, rest)) if !scheme.contains([':', '@']) => {
            Some(format!("{scheme}://{}", clean_url(rest)?))
        }
        Some(_) => clean_url(word),
        None => {
            let (user, rest) = split_user(word)?;
            starts_an_address(user, rest).then(|| format!("{REDACTED}@{rest}"))
        }
    }
}

/// Replaces the credentials and the query in a URL that has no scheme. `None` if it has neither.
fn clean_url(url: &str) -> Option<String> {
    let (user, rest) = match split_user(url) {
        // The `?` is in a password, or the `@` is in a query. Either side may be the secret.
        Some((user, _)) if user.contains('?') => return Some(REDACTED.into()),
        Some((_, rest)) => (format!("{REDACTED}@"), rest),
        None => (String::new(), url),
    };

    match rest.split_once('?') {
        Some((address, _)) => Some(format!("{user}{address}?{REDACTED}")),
        None if user.is_empty() => None,
        None => Some(user + rest),
    }
}

/// Splits at the last `@` that does not start an image's digest. A password may have an `@` too.
fn split_user(text: &str) -> Option<(&str, &str)> {
    let is_digest = |rest: &str| {
        ["sha256:", "sha384:", "sha512:"]
            .iter()
            .any(|algorithm| rest.starts_with(algorithm))
    };
    text.rmatch_indices('@')
        .map(|(at, _)| (&text[..at], &text[at + 1..]))
        .find(|(_, rest)| !is_digest(rest))
}

/// Whether `user@rest` is a network address with credentials. Without a scheme, only a path or a
/// port tells such an address from an e-mail address.
fn starts_an_address(user: &str, rest: &str) -> bool {
    let has_path = rest.contains('/');
    let has_port = rest
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.starts_with(|first: char| first.is_ascii_digit()));

    if user.contains(':') {
        has_path || has_port
    } else {
        // A token without a password, as in `token@hub.example/cam`. A file path such as
        // `k8s.io/client-go@v0.22.6/rest/request.go` must not match.
        has_path && !user.contains('/')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_the_address_stays() {
        for (text, expected) in [
            ("bob:pw@hub.example/cam:1", "REDACTED@hub.example/cam:1"),
            ("token@hub.example/cam", "REDACTED@hub.example/cam"),
            ("a:p@/w@hub/c@sha256:0f", "REDACTED@hub/c@sha256:0f"),
            ("bob:pw@192.0.2.1:10002", "REDACTED@192.0.2.1:10002"),
            ("https://token@host", "https://REDACTED@host"),
            ("https://bob:p?w@host/", "https://REDACTED"),
            ("https://host/?to=a@b&token=t", "https://REDACTED"),
            (
                r#"Get \"https://bob:pw@host/a?sig=s\": EOF, or http://c:d@e: é"#,
                r#"Get \"https://REDACTED@host/a?REDACTED\": EOF, or http://REDACTED@e: é"#,
            ),
        ] {
            assert_eq!(without_credentials(text), expected);
            assert_eq!(without_credentials(expected), expected);
        }
    }

    #[test]
    fn names_that_only_look_like_credentials_stay() {
        for text in [
            "hub.example:5000/cam:1@sha256:0f",
            "docker-pullable://hub.example/cam@sha256:0f",
            "kubernetes-admin@kubernetes",
            "oidc:alice@example.com",
            "default/api-example:6443/alice@example.com",
            "/go/pkg/mod/k8s.io/client-go@v0.22.6/rest/request.go:12",
            "did you mean edge-a? @",
        ] {
            assert_eq!(without_credentials(text), text);
        }
        assert_eq!(image_without_credentials("nginx@latest"), None);
        assert_eq!(image_without_credentials("a:5000/b:1@sha256:0f"), None);
    }
}
