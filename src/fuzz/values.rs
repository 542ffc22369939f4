//! Values. The input is a type, and then two values of it around [`SEPARATOR`]. The first is also read as a
//! constant's text, as JSON and as a stored key.

use std::sync::Arc;

use bumpalo::Bump;

use super::{SEPARATOR, split};
use crate::types::{CqlType, Json, KeyBuf, UserType};

const DEPTH_MAX: usize = 4;

/// Each native type is its place here. It comes with an example, as JSON.
const NATIVE: [(&str, &str); 20] = [
    ("ascii", r#""a'b""#),
    ("bigint", "-9000000000"),
    ("blob", r#""0x0001ff""#),
    ("boolean", "true"),
    ("counter", "7"),
    ("date", r#""2027-01-15""#),
    ("decimal", "-1.50e3"),
    ("double", "2.25e-300"),
    ("duration", r#""1y2mo3d4h5ns""#),
    ("float", "0.5"),
    ("inet", r#""2001:db8::1""#),
    ("int", "300"),
    ("smallint", "-300"),
    ("text", r#""żółw\n""#),
    ("time", r#""08:30:00.123456789""#),
    ("timestamp", r#""2027-01-15 08:00:00.250+0100""#),
    ("timeuuid", r#""50554d6e-29bb-11e5-b345-feff819cdc9f""#),
    ("tinyint", "-7"),
    ("uuid", r#""123e4567-e89b-42d3-a456-426614174000""#),
    ("varint", "123456789012345678901234567890"),
];
const LIST: u8 = 20;
const SET: u8 = 21;
const MAP: u8 = 22;
const TUPLE: u8 = 23;
const VECTOR: u8 = 24;
const USER: u8 = 25;

pub fn run(mut input: &[u8]) {
    let (ty, arena) = (take_type(&mut input, DEPTH_MAX), &Bump::new());
    let mut parts = split(input, SEPARATOR);
    let [left, right] = [(); 2].map(|()| parts.next().unwrap_or_default());

    // Stored bytes are not validated again, so these must bear any.
    _ = (ty.literal(Some(left)), ty.compare(left, right), ty.write_json(Some(left), &mut String::new()));
    _ = (ordered(&ty, left), ty.decode_equal(&mut &*left, 0, arena));

    let mut values: Vec<_> = [left, right].into_iter().filter(|value| ty.validate(value).is_ok()).collect();
    if let Ok(text) = str::from_utf8(left) {
        values.extend(ty.parse(text, arena).ok());
        values.extend(Json::parse(text).ok().and_then(|json| ty.from_json(&json, arena).ok()?));
        _ = CqlType::from_class_name(text);
    }
    for value in &values {
        check_value(&ty, value, arena);
        let (key, first_key) = (ordered(&ty, value), ordered(&ty, values[0]));
        assert_eq!(key.cmp(&first_key), ty.compare(value, values[0]), "{ty}");
        assert!(key == first_key || !(key.starts_with(&first_key) || first_key.starts_with(&key)), "{ty}");
    }
}

fn check_value(ty: &CqlType, value: &[u8], arena: &Bump) {
    let canonical = ty.canonical(value, arena);
    ty.validate(value).and_then(|()| ty.validate(canonical)).unwrap_or_else(|error| panic!("{ty}: {error}"));
    assert_eq!(ty.canonical(canonical, arena), canonical, "{ty}");

    let key = ordered(ty, value);
    assert!(!matches!(key[0], 0x00 | 0xFF), "{ty}");
    if ty.is_decodable() {
        let mut rest = arena.alloc_slice_fill_iter(key.iter().map(|byte| !byte)) as &[u8];
        assert_eq!((ty.decode_ordered(&mut rest, 0xFF, arena), rest), (value, &[][..]), "{ty}");
    }

    let mut json = String::new();
    if ty.write_json(Some(value), &mut json).is_ok() {
        serde_json::from_str::<serde::de::IgnoredAny>(&json)
            .unwrap_or_else(|error| panic!("{json}: {error}"));
    }
}

fn ordered(ty: &CqlType, value: &[u8]) -> KeyBuf {
    let mut key = KeyBuf::new();
    ty.encode_ordered(value, &mut key);
    key
}

fn take_type(input: &mut &[u8], depth_left: usize) -> CqlType {
    let code = input.split_off_first().map_or(0, |code| code % if depth_left == 0 { LIST } else { USER + 1 });
    let mut inner = || take_type(input, depth_left - 1);
    match code {
        LIST => CqlType::list(inner(), true),
        SET => CqlType::set(inner(), true),
        MAP => CqlType::map(inner(), inner(), true),
        TUPLE => CqlType::Tuple([inner(), inner()].into()),
        VECTOR => CqlType::Vector { element: inner().into(), dimension: 2 },
        USER => {
            let fields = vec![("a".into(), inner()), ("B".into(), inner())];
            let definition = Arc::new(UserType { keyspace: "ks".into(), name: "pair".into(), fields });
            CqlType::User { definition, frozen: true }
        }
        native => CqlType::native(NATIVE[usize::from(native)].0).expect("the names are CQL's"),
    }
}

/// Each native type, alone and in each other kind, as bytes, as text and as JSON.
pub fn seeds() -> Vec<Vec<u8>> {
    let (mut seeds, arena) = (Vec::new(), Bump::new());
    for ((_, example), native) in NATIVE.into_iter().zip(0..) {
        let (pair, key) = (format!("[{example}, {example}]"), example.trim_matches('"'));
        let shapes: [(&[u8], String); _] = [
            (&[native], example.into()),
            (&[LIST, native], pair.clone()),
            (&[SET, SET, native], format!("[{pair}, []]")),
            (&[MAP, native, native], format!(r#"{{"{key}": {example}}}"#)),
            (&[TUPLE, native, native], format!("[{example}, null]")),
            (&[VECTOR, native], pair.clone()),
            (&[USER, native, native], format!(r#"{{"\"B\"": {example}}}"#)),
        ];
        for (code, json) in shapes {
            let (ty, tree) = (take_type(&mut &*code, DEPTH_MAX), Json::parse(&json).expect("it is JSON"));
            let value = ty.from_json(&tree, &arena).ok().flatten().expect("the example suits its type");
            let text = ty.text(value);
            seeds.extend(
                [value, text.as_bytes(), json.as_bytes()].map(|left| [code, left, SEPARATOR, value].concat()),
            );
        }
    }
    seeds
}
