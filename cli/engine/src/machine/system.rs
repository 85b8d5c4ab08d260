//! Emulates the few C library functions that pure Rust code calls.

use super::{Halt, Machine};
use crate::memory::Stuck;
use crate::terms::Operator::{Eq, Or, Sub, Xor};
use crate::value::Value;

const THREADS: [&str; 4] = ["pthread_", "sched_", "syscall", "dlsym"];
const CLOCKS: [&str; 4] = ["clock_", "nanosleep", "gettimeofday", "mach_"];

impl Machine<'_> {
    pub(super) fn system(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Halt> {
        let numbers =
            [0, 1, 2].map(|index| self.concretize(arguments.get(index).copied().unwrap_or_default()));
        let memory = &mut self.state.memory;
        let result = match (name, numbers) {
            ("malloc", [size, ..]) => memory.allocate(size)?,
            ("calloc", [count, size, _]) => memory.allocate(count.saturating_mul(size))?,
            ("posix_memalign", [out, _, size]) => {
                let block = memory.allocate(size)?;
                memory.write(out, &block.to_le_bytes()).map(|()| 0)?
            }
            ("realloc", [old, size, _]) => {
                let (kept, new) = (size.min(memory.bytes_from(old)?.len() as u64), memory.allocate(size)?);
                memory.copy(new, old, kept).and_then(|()| memory.free(old)).map(|()| new)?
            }
            ("free", [block, ..]) if block != 0 => memory.free(block).map(|()| 0)?,
            ("memcmp" | "bcmp", [a, b, length]) => return Ok(self.compare(a, b, length, name == "bcmp")?),
            ("memcpy" | "memmove", [to, from, length]) => memory.copy(to, from, length).map(|()| to)?,
            ("strlen", [text, ..]) => self.c_string(text)?.len() as u64,
            ("memchr" | "memrchr", [start, byte, length]) => {
                self.find(start, byte as u8, length, name == "memrchr")?
            }
            ("getenv", [name, ..]) => self.getenv(name)?,
            // Output to stdout and stderr is dropped, because it cannot affect the test's result.
            ("write", [1 | 2, _, length]) => length,
            ("getrandom", [buffer, length, _]) => {
                memory.fill(buffer, Value::concrete(0x5A), length, &mut self.terms)?;
                self.state.has_used_randomness = true;
                self.record_gap("it uses randomness, as the order of a `HashMap` or `HashSet` does, and only one outcome was tried");
                length
            }
            // `free(NULL)` does nothing, and thread destructors never run here.
            ("free" | "__cxa_thread_atexit_impl" | "_tlv_atexit" | "pthread_setspecific", _) => 0,
            ("pthread_key_create", [key, ..]) => memory.write(key, &1_u32.to_le_bytes()).map(|()| 0)?,
            ("abort" | "exit" | "_exit", _) => return Err(Halt::Stuck("it ends the process".to_owned())),
            _ => {
                let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
                return Err(Halt::Stuck(match () {
                    () if is_among(&CLOCKS) => format!("it uses the clock (`{name}`)"),
                    () if is_among(&THREADS) => format!("it uses threads or the operating system (`{name}`)"),
                    () => format!("it does I/O or calls foreign code (`{name}`)"),
                }));
            }
        };
        Ok(Value::concrete(result.into()))
    }

    fn byte(&mut self, address: u64) -> Result<Value, Stuck> {
        self.load(Value::concrete(address.into()), 8)
    }

    /// `memcmp` as a single term, so that comparing two strings takes one branch rather than one for each byte.
    fn compare(&mut self, a: u64, b: u64, length: u64, is_for_equality: bool) -> Result<Value, Stuck> {
        let mut order = Value::concrete(0);
        for index in (0..length).rev() {
            let [a, b] = [self.byte(a.wrapping_add(index))?, self.byte(b.wrapping_add(index))?]
                .map(|byte| byte.resize([8, 32], false, &mut self.terms));
            let terms = &mut self.terms;
            order = if is_for_equality {
                a.binary(Xor, b, 32, terms).binary(Or, order, 32, terms)
            } else {
                a.binary(Eq, b, 32, terms).select(order, a.binary(Sub, b, 32, terms), 32, terms)
            };
        }
        Ok(order)
    }

    /// `memchr` or `memrchr`: the address of the first or last `wanted` byte, or 0.
    fn find(&mut self, start: u64, wanted: u8, length: u64, is_backwards: bool) -> Result<u64, Stuck> {
        for step in 0..length {
            let address = start.wrapping_add(if is_backwards { length - 1 - step } else { step });
            let is_match = self.byte(address)?.binary_with(Eq, wanted.into(), 8, &mut self.terms);
            if self.decide(is_match) {
                return Ok(address);
            }
        }
        Ok(0)
    }

    fn c_string(&mut self, start: u64) -> Result<Vec<Value>, Stuck> {
        let end = self.find(start, 0, u64::MAX, false)?;
        (start..end).map(|address| self.byte(address)).collect()
    }

    /// Copies `bytes` to the heap, with a terminating NUL.
    fn allocate_c_string(&mut self, bytes: &[u8]) -> Result<u64, Stuck> {
        let copy = self.state.memory.allocate(bytes.len() as u64 + 1)?;
        self.state.memory.write(copy, bytes).map(|()| copy)
    }

    fn getenv(&mut self, name: u64) -> Result<u64, Stuck> {
        let name: Vec<u8> =
            self.c_string(name)?.into_iter().map(|byte| self.concretize(byte) as u8).collect();
        let known = self.setup.variables.iter().find(|(known, _)| known.as_encoded_bytes() == name);
        known.map_or(Ok(0), |(_, value)| self.allocate_c_string(value.as_encoded_bytes()))
    }

    /// Defines C's `environ`, which `std::env::vars` reads.
    pub(super) fn define_environment(&mut self) -> Result<(), Stuck> {
        let Some(symbol) = self.module.symbols().iter().position(|symbol| symbol.name == "environ") else {
            return Ok(());
        };
        let mut list = Vec::new();
        for (name, value) in &self.setup.variables {
            list.extend(
                self.allocate_c_string(&[name.as_encoded_bytes(), b"=", value.as_encoded_bytes()].concat())?
                    .to_le_bytes(),
            );
        }
        let list = self.allocate_c_string(&[&list[..], &[0; 8]].concat())?;
        self.state.memory.define(symbol, list.to_le_bytes().into());
        Ok(())
    }
}
