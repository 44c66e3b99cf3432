//! The words for enumerators, types and formats.

use std::sync::LazyLock;

use crate::object::{Context, UserStruct};
use crate::types::c::*;
use crate::types::{Format, ItemType, Result, error};

struct Constant {
    /// As in C.
    full: String,
    /// As MIVisionX writes it.
    short: String,
    value: vx_enum,
}

fn family<E: CEnum>(prefix: &str, replacement: &str) -> Vec<Constant> {
    let constant = |member: &E| {
        let full = format!("{member:?}");
        Constant { short: full.replacen(prefix, replacement, 1), full, value: member.raw() }
    };
    E::ALL.iter().map(constant).collect()
}

static ENUMERATORS: LazyLock<Vec<Constant>> = LazyLock::new(|| {
    let families = [
        family::<vx_channel_e>("VX_", ""),
        family::<vx_convert_policy_e>("VX_CONVERT_POLICY_", ""),
        family::<vx_interpolation_type_e>("VX_INTERPOLATION_", ""),
        family::<vx_threshold_type_e>("VX_THRESHOLD_TYPE_", ""),
        family::<vx_norm_type_e>("VX_", ""),
        family::<vx_round_policy_e>("VX_", ""),
        family::<vx_termination_criteria_e>("VX_TERM_", ""),
        family::<vx_border_e>("VX_BORDER_", "BORDER_MODE_"),
        family::<vx_directive_amd_e>("_AMD", ""),
    ];
    families.into_iter().flatten().collect()
});

static TYPES: LazyLock<Vec<Constant>> = LazyLock::new(|| {
    let string =
        Constant { full: "VX_TYPE_STRING_AMD".into(), short: "STRING".into(), value: ItemType::STRING.id };
    let families =
        [family::<vx_type_e>("VX_TYPE_", ""), family::<vx_nn_type_e>("VX_TYPE_", ""), vec![string]];
    families.into_iter().flatten().collect()
});

fn find(constants: &[Constant], word: &str) -> Option<vx_enum> {
    constants.iter().find(|known| known.short == word || known.full == word).map(|known| known.value)
}

/// A decimal or hexadecimal integer.
pub fn integer(word: &str) -> Option<i128> {
    word.strip_prefix("0x").map_or_else(|| word.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok())
}

pub fn enumerator(word: &str) -> Result<vx_enum> {
    let number = || integer(word).filter(|number| (i32::MIN.into()..=u32::MAX.into()).contains(number));
    find(&ENUMERATORS, word)
        .or_else(|| Some(number()? as vx_enum))
        .ok_or_else(|| error!(VX_FAILURE, "{word:?} is neither a known enumerator nor a number"))
}

pub fn enumerator_name(value: vx_enum) -> String {
    let known = ENUMERATORS.iter().find(|known| known.value == value);
    known.map_or(format!("{value:#010x}"), |known| known.short.clone())
}

/// Whether a name can stand as a word, with no other meaning.
pub fn is_plain(name: &str) -> bool {
    !name.is_empty()
        && name != "null"
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./!".contains(c))
}

pub fn struct_name(known: &UserStruct) -> String {
    let name = known.name.as_ref().and_then(|name| name.to_str().ok());
    let name = name.filter(|name| is_plain(name) && find(&TYPES, name).is_none());
    name.map_or(format!("USER-STRUCT-{:#x}", known.item.id), String::from)
}

/// "0" leaves the type open.
pub fn item_type(context: &Context, word: &str) -> Result<ItemType> {
    let own = || Some(context.user_structs.lock().iter().find(|known| struct_name(known) == word)?.item.id);
    let id = find(&TYPES, word).or((word == "0").then_some(ItemType::UNKNOWN.id)).or_else(own);
    context.open_item_type(id.ok_or_else(|| error!(VX_FAILURE, "there is no type {word:?}"))?)
}

/// Absent for a user struct.
pub fn type_name(item: ItemType) -> Option<&'static str> {
    let known = TYPES.iter().find(|known| known.value == item.id)?;
    Some(match item {
        ItemType::UNKNOWN => "0",
        // MIVisionX knows the later structs only by their full names.
        _ if item.id > VX_TYPE_COORDINATES2DF.raw() => &known.full,
        _ => &known.short,
    })
}

/// Four characters, or their code as a longer number.
pub fn format(context: &Context, word: &str) -> Result<Format> {
    let code =
        word.as_bytes().try_into().ok().map(u32::from_le_bytes).or_else(|| integer(word)?.try_into().ok());
    context.format(
        code.ok_or_else(|| error!(VX_FAILURE, "the format is {word:?}; it must have four characters"))?,
    )
}

pub fn format_name(format: Format) -> String {
    let name = String::from_utf8(format.code().to_le_bytes().into()).ok().filter(|name| is_plain(name));
    name.unwrap_or_else(|| format!("{:#010x}", format.code()))
}
