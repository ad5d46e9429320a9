//! The hashes behind `node:crypto`.

use hmac::digest::Digest;
use hmac::digest::block_api::BlockSizeUser;
use hmac::{KeyInit, Mac, SimpleHmac};

/// The hash of `data`, or its HMAC if there is a key. `None` for an unknown algorithm.
pub fn digest(algorithm: &str, data: &[u8], key: Option<&[u8]>) -> Option<Vec<u8>> {
    match algorithm {
        "md5" => digest_with::<md5::Md5>(data, key),
        "sha1" => digest_with::<sha1::Sha1>(data, key),
        "sha224" => digest_with::<sha2::Sha224>(data, key),
        "sha256" => digest_with::<sha2::Sha256>(data, key),
        "sha384" => digest_with::<sha2::Sha384>(data, key),
        "sha512" => digest_with::<sha2::Sha512>(data, key),
        _ => None,
    }
}

fn digest_with<Hash: Digest + BlockSizeUser>(data: &[u8], key: Option<&[u8]>) -> Option<Vec<u8>> {
    Some(match key {
        Some(key) => SimpleHmac::<Hash>::new_from_slice(key).ok()?.chain_update(data).finalize().into_bytes().to_vec(),
        None => Hash::digest(data).to_vec(),
    })
}
