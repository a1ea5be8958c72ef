//! A list of pods as protobuf, which costs the API server half of what JSON does.

mod message;
mod pod;

use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::input::{Input, Stop};
use super::limits;
use crate::model::kinds::pod::Pod;
use crate::model::registry::ApiObject;
use crate::model::{HasMeta, InvalidObject, MetadataOnly, Text};

/// The `Accept` header for pods. A server that has no protobuf for pods sends JSON.
pub const ACCEPT: &str = "application/vnd.kubernetes.protobuf,application/json";

const MAGIC: &[u8] = b"k8s\0";

/// The most bytes in a field's header: two varints, for the key and the length.
const LONGEST_HEADER: usize = 20;

/// The field numbers of the envelope around every response.
const TYPE_META: u32 = 1;
const RAW: u32 = 2;
/// The field numbers of a list.
const LIST_META: u32 = 1;
const ITEMS: u32 = 2;

#[derive(Message)]
struct TypeMeta {
    #[prost(string, tag = 2)]
    kind: String,
}

#[derive(Message)]
struct ListMeta {
    #[prost(string, tag = 2)]
    resource_version: String,
    #[prost(string, tag = 3)]
    continue_token: String,
}

pub struct Head {
    pub resource_version: Option<Text>,
    pub continue_token: Option<Text>,
}

pub fn is_next(input: &mut Input) -> bool {
    input.peek(MAGIC.len()).starts_with(MAGIC)
}

/// Calls `on_item` with each pod. Only the bytes of one pod are in memory at a time, however long the
/// list is.
pub fn pod_list(
    input: &mut Input,
    mut on_item: impl FnMut(Result<Pod, InvalidObject>),
) -> Result<Head, Stop> {
    take(input, MAGIC.len())?;
    let mut is_pod_list = false;
    let mut head = None;

    while !input.peek(1).is_empty() {
        match field_header(input)? {
            (TYPE_META, length, _) => {
                is_pod_list = decode::<TypeMeta>(input, length)?.kind == "PodList"
            }
            (RAW, length, _) if is_pod_list => head = Some(items(input, length, &mut on_item)?),
            (_, length, _) => drop(take(input, length)?),
        }
    }
    input.finish()?;
    head.ok_or(Stop::CutShort)
}

fn items(
    input: &mut Input,
    mut left: usize,
    on_item: &mut impl FnMut(Result<Pod, InvalidObject>),
) -> Result<Head, Stop> {
    let mut meta = ListMeta::default();
    while left > 0 {
        let (tag, length, header_length) = field_header(input)?;
        left = left
            .checked_sub(length.saturating_add(header_length))
            .ok_or_else(malformed)?;

        match tag {
            LIST_META => meta = decode(input, length)?,
            ITEMS => on_item(parse_pod(take(input, length)?)),
            _ => drop(take(input, length)?),
        }
    }
    Ok(Head {
        resource_version: Text::optional(&meta.resource_version),
        continue_token: Text::optional(&meta.continue_token),
    })
}

/// A pod that does not fit the model is named if possible, so that it spoils no other pod.
fn parse_pod(bytes: &[u8]) -> Result<Pod, InvalidObject> {
    if let Ok(mut pod) = message::parse::<Pod>(pod::POD, bytes)
        && !pod.name().is_empty()
    {
        // A pod needs nothing more from its JSON.
        pod.finish_parsing(&[]);
        return Ok(pod);
    }

    let named: MetadataOnly = message::parse(pod::NAMES, bytes).unwrap_or_default();
    Err(InvalidObject::Shape {
        name: Text::optional(named.name()),
        namespace: named.metadata.namespace,
        problem: "a field has a value of the wrong type",
    })
}

/// Reads a field's header. Returns the tag, the length of the value, and the length of the header.
fn field_header(input: &mut Input) -> Result<(u32, usize, usize), Stop> {
    let window = input.peek(LONGEST_HEADER);
    let mut rest = window;
    let header = decode_key(&mut rest).and_then(|key| Ok((key, decode_varint(&mut rest)?)));
    let (header_length, is_at_the_end) = (window.len() - rest.len(), window.len() < LONGEST_HEADER);

    match header {
        Ok(((tag, WireType::LengthDelimited), length)) => {
            input.take(header_length);
            Ok((
                tag,
                usize::try_from(length).map_err(|_| malformed())?,
                header_length,
            ))
        }
        Err(_) if is_at_the_end => Err(input.early_end()),
        _ => Err(malformed()),
    }
}

fn take<'a>(input: &'a mut Input, length: usize) -> Result<&'a [u8], Stop> {
    if length > limits::OBJECT.amount {
        return Err(input.past(&limits::OBJECT));
    }
    if input.peek(length).len() < length {
        return Err(input.early_end());
    }
    Ok(input.take(length))
}

fn decode<T: Message + Default>(input: &mut Input, length: usize) -> Result<T, Stop> {
    T::decode(take(input, length)?).map_err(|_| malformed())
}

fn malformed() -> Stop {
    Stop::Syntax {
        line: 1,
        problem: message::Malformed.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(number: u8, content: &[u8]) -> Vec<u8> {
        [&[number << 3 | 2, content.len() as u8], content].concat()
    }

    fn pod(name: &str, restarts: i64) -> Vec<u8> {
        let mut container = vec![5 << 3];
        prost::encoding::encode_varint(restarts.cast_unsigned(), &mut container);

        let names = [field(1, name.as_bytes()), field(3, b"plant")].concat();
        field(
            2,
            &[field(1, &names), field(3, &field(8, &container))].concat(),
        )
    }

    #[test]
    fn a_pod_that_does_not_fit_the_model_is_named_and_the_others_are_read() {
        let items = [pod("a", 0), pod("b", -1), pod("", 0), pod("d", 2)].concat();
        let list = [MAGIC, &field(1, &field(2, b"PodList")), &field(2, &items)].concat();

        let mut seen = Vec::new();
        let read = pod_list(&mut Input::new(&mut list.as_slice()), |pod| {
            seen.push(match pod {
                Ok(pod) => Ok(pod.name().to_owned()),
                Err(InvalidObject::Shape {
                    namespace, name, ..
                }) => Err(namespace.zip(name)),
                Err(other) => panic!("{other:?}"),
            });
        });

        assert!(read.is_ok());
        let named = Some(("plant".into(), "b".into()));
        assert_eq!(
            seen,
            [Ok("a".into()), Err(named), Err(None), Ok("d".into())]
        );
    }
}
