//! The bounds that both sides of the bridge keep to.

/// The most text in one reply, in bytes. Clients cut longer replies, and do not say so.
pub const REPLY_BYTES: usize = 40_000;
/// The most of a long text in one part, in bytes. It leaves room for escapes and the other fields.
pub const PART_BYTES: usize = 24_000;
/// The most characters that are kept of one page or file.
pub const TEXT_CHARS: usize = 4_000_000;
/// The longest side of a picture, in pixels.
pub const PICTURE_SIDE: u32 = 2_000;
/// The largest picture, in bytes of base64.
pub const PICTURE_BYTES: usize = 700_000;
/// The largest message over the bridge, in bytes.
pub const MESSAGE_BYTES: usize = 64 << 20;
/// The longest that the worker goes without looking for new relays.
pub const DISCOVERY_MS: u32 = 3_000;
