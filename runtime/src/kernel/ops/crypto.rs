//! The ops of `js/kernel/node/crypto.js`: hashes and random bytes.

use deno_core::op2;

use crate::kernel::crypto::Hasher;

#[op2(reentrant)]
#[cppgc]
pub fn op_kernel_open_hash(#[string] algorithm: &str, #[buffer] key: Option<&[u8]>) -> Option<Hasher> {
    Hasher::new(algorithm, key)
}

#[op2(nofast, reentrant)]
pub fn op_kernel_update_hash(#[cppgc] hasher: &Hasher, #[buffer] data: &[u8]) {
    hasher.update(data);
}

#[op2(reentrant)]
#[cppgc]
pub fn op_kernel_copy_hash(#[cppgc] hasher: &Hasher) -> Hasher {
    hasher.copy()
}

#[op2(reentrant)]
#[buffer]
pub fn op_kernel_digest(#[cppgc] hasher: &Hasher) -> Vec<u8> {
    hasher.digest()
}

#[op2(reentrant)]
#[buffer]
pub fn op_kernel_random_bytes(size: u32) -> Option<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    getrandom::fill(&mut bytes).ok()?;
    Some(bytes)
}
