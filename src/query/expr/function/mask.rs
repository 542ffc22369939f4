//! The functions that hide a value.

use bumpalo::Bump;
use sha2::Digest;

use super::{Call, check_size};
use crate::base::Result;
use crate::types::{self, CqlType, number, timeuuid};
use crate::{invalid, require};

/// The fixed value that `mask_default` shows for a type.
pub(super) fn default<'a>(ty: &CqlType, arena: &'a Bump) -> Result<&'a [u8]> {
    use CqlType::*;
    let pack_fields = |types: &mut dyn Iterator<Item = &CqlType>| {
        let mut size = 0;
        let fields = types.map(|ty| {
            let field = default(ty, arena)?;
            size += field.len();
            check_size(size).map(|()| Some(field))
        });
        Ok(types::pack(None, fields.collect::<Result<Vec<_>>>()?, arena))
    };
    Ok(match ty {
        Ascii | Text => b"****",
        Blob => &[],
        Boolean | TinyInt | VarInt => &[0],
        SmallInt => &[0; 2],
        Duration => &[0; 3],
        Int | Float | Inet | List { .. } | Set { .. } | Map { .. } => &[0; 4],
        Date => &[0x80, 0, 0, 0],
        Decimal => &[0; 5],
        BigInt | Counter | Double | Time | Timestamp => &[0; 8],
        Uuid => &[0; 16],
        TimeUuid => arena.alloc(timeuuid::at(0, [0x80; 8])),
        Tuple(fields) => return pack_fields(&mut fields.iter()),
        User { definition, .. } => return pack_fields(&mut definition.fields.iter().map(|(_, ty)| ty)),
        Vector { element, dimension } => {
            let (item, count) = (default(element, arena)?, *dimension as usize);
            check_size((item.len() + 1) * count)?;
            types::pack_vector(element, std::iter::repeat_n(item, count), arena)?
        }
    })
}

/// About the length of [`default`], which vectors can make far longer than the name of the type.
pub(super) fn default_bytes(ty: &CqlType) -> usize {
    match ty {
        CqlType::Vector { element, dimension } => default_bytes(element).saturating_mul(*dimension as usize),
        CqlType::Tuple(_) | CqlType::User { .. } => {
            ty.inner_types().map(default_bytes).fold(0, usize::saturating_add)
        }
        _ => 8,
    }
}

/// `mask_inner` if `inner`, and else `mask_outer`. Positions count UTF-16 units, as Cassandra's do.
pub(super) fn partial<'a>(call: &Call<'a, '_>, inner: bool) -> Result<Option<&'a [u8]>> {
    let padding = String::from_utf8_lossy(call.present(3).unwrap_or(b"*"));
    let units: Vec<u16> = padding.encode_utf16().collect();
    require!(
        units.len() == 1,
        "The padding argument for function {} should be single-character, but '{padding}' has {} characters.",
        call.function.full_name(),
        units.len()
    );
    let Some(value) = call.present(0) else { return Ok(None) };
    let text = String::from_utf8_lossy(value);
    let margin = |at| call.present(at).map_or(0, number::integer);
    let middle = margin(1)..text.encode_utf16().count() as i64 - margin(2);
    let masked = text
        .encode_utf16()
        .zip(0..)
        .map(|(unit, at)| if middle.contains(&at) == inner { units[0] } else { unit });
    let masked: String = char::decode_utf16(masked).map(|character| character.unwrap_or('?')).collect();
    call.function.result.validate(masked.as_bytes())?;
    Ok(Some(call.arena.alloc_slice_copy(masked.as_bytes())))
}

pub(super) fn hash<'a>(call: &Call<'a, '_>) -> Result<Option<&'a [u8]>> {
    fn digest<'a, D: Digest>(value: &[u8], arena: &'a Bump) -> &'a [u8] {
        arena.alloc_slice_copy(&D::digest(value))
    }
    let algorithm = String::from_utf8_lossy(call.present(1).unwrap_or(b"SHA-256"));
    let digest = match &*algorithm.to_ascii_uppercase() {
        "MD5" => digest::<md5::Md5>,
        "SHA" | "SHA1" | "SHA-1" => digest::<sha1::Sha1>,
        "SHA224" | "SHA-224" => digest::<sha2::Sha224>,
        "SHA256" | "SHA-256" => digest::<sha2::Sha256>,
        "SHA384" | "SHA-384" => digest::<sha2::Sha384>,
        "SHA512" | "SHA-512" => digest::<sha2::Sha512>,
        "SHA512/224" | "SHA-512/224" => digest::<sha2::Sha512_224>,
        "SHA512/256" | "SHA-512/256" => digest::<sha2::Sha512_256>,
        "SHA3-224" => digest::<sha3::Sha3_224>,
        "SHA3-256" => digest::<sha3::Sha3_256>,
        "SHA3-384" => digest::<sha3::Sha3_384>,
        "SHA3-512" => digest::<sha3::Sha3_512>,
        _ => return Err(invalid!("Hash algorithm not found: {algorithm}")),
    };
    Ok(call.arguments[0].map(|value| digest(value, call.arena)))
}
