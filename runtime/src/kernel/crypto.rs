//! The hashes behind `node:crypto`.

use std::cell::RefCell;
use std::ffi::CStr;

use deno_core::{GarbageCollected, v8};
use hmac::digest::block_api::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, Update};
use hmac::{KeyInit, SimpleHmac};

/// A hash or an HMAC of what it has been given so far.
pub struct Hasher(RefCell<Box<dyn Running>>);

trait Running {
    fn add(&mut self, data: &[u8]);
    fn copy(&self) -> Box<dyn Running>;
    fn result(&self) -> Vec<u8>;
}

impl<State: Update + FixedOutput + Clone + 'static> Running for State {
    fn add(&mut self, data: &[u8]) {
        self.update(data);
    }

    fn copy(&self) -> Box<dyn Running> {
        Box::new(self.clone())
    }

    fn result(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }
}

// SAFETY: It holds no value of V8's, so there is nothing to trace.
unsafe impl GarbageCollected for Hasher {
    fn trace(&self, _: &mut v8::cppgc::Visitor) {}

    fn get_name(&self) -> &'static CStr {
        c"Hasher"
    }
}

impl Hasher {
    /// An HMAC if there is a key. `None` for an unknown algorithm.
    pub fn new(algorithm: &str, key: Option<&[u8]>) -> Option<Self> {
        match algorithm {
            "md5" => Self::of::<md5::Md5>(key),
            "sha1" => Self::of::<sha1::Sha1>(key),
            "sha224" => Self::of::<sha2::Sha224>(key),
            "sha256" => Self::of::<sha2::Sha256>(key),
            "sha384" => Self::of::<sha2::Sha384>(key),
            "sha512" => Self::of::<sha2::Sha512>(key),
            _ => None,
        }
    }

    fn of<Hash: Digest + BlockSizeUser + FixedOutput + Clone + 'static>(key: Option<&[u8]>) -> Option<Self> {
        Some(Self(RefCell::new(match key {
            Some(key) => Box::new(SimpleHmac::<Hash>::new_from_slice(key).ok()?) as Box<dyn Running>,
            None => Box::new(Hash::new()),
        })))
    }

    pub fn update(&self, data: &[u8]) {
        self.0.borrow_mut().add(data);
    }

    pub fn copy(&self) -> Self {
        Self(RefCell::new(self.0.borrow().copy()))
    }

    pub fn digest(&self) -> Vec<u8> {
        self.0.borrow().result()
    }
}
