//! The addresses, times and C strings of `std`.

use std::ffi::CString;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZeroU8;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Nanos, SECOND, TIME_UNITS, Within, draw_nanos, ranged};
use crate::draw::Chooser;
use crate::input::number_types::{NoNumbers, leaves};
use crate::input::{Drawable, Survey};
use crate::value::Value;

/// The first bytes of the blocks that mean something: loopback, private, link-local, multicast, broadcast.
const V4_BLOCKS: [&[u8]; 10] = [
    &[0; 4],
    &[127, 0, 0, 1],
    &[127],
    &[10],
    &[172, 16],
    &[172, 32],
    &[192, 168],
    &[169, 254],
    &[224],
    &[255; 4],
];
/// The same for version 6.
const V6_BLOCKS: [&[u16]; 6] =
    [&[0; 8], &[0, 0, 0, 0, 0, 0, 0, 1], &[0xFE80, 0, 0, 0], &[0xFC00], &[0xFF02], &[0x2001, 0xDB8, 0, 0]];

fn in_block<T: Drawable + Copy, const N: usize>(blocks: &[&[T]], chooser: &mut Chooser) -> ([T; N],) {
    let mut parts = <[T; N]>::draw(chooser);
    if chooser.sometimes(2) {
        let block = chooser.favour(blocks, 0);
        parts[..block.len()].copy_from_slice(block);
    }
    (parts,)
}

/// Up to the year 2242. No time before 1970 is drawn, as most code rightly takes `duration_since(UNIX_EPOCH)` to succeed.
type Seconds = Within<0, { 1 << 33 }>;

#[inline]
fn draw_time(chooser: &mut Chooser) -> (Seconds, Nanos) {
    // The epoch, two leap days, and where 32 bits run out.
    const EDGES: [i64; 6] =
        [0, 951_782_400, 1_709_164_800, 1_709_164_800, i32::MAX as i64 - 2, u32::MAX as i64 - 2];
    chooser.note_limit("a `SystemTime` lies between 1970 and 2242");
    let seconds = if chooser.sometimes(3) || chooser.sometimes(2) {
        Within(EDGES[chooser.theme.shared as usize % EDGES.len()] + i64::from(u16::draw(chooser)))
    } else {
        Seconds::draw(chooser)
    };
    (seconds, draw_nanos(chooser))
}

#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
enum Version<A, B> {
    V4(A),
    V6(B),
}

from_parts! {
    impl Ipv4Addr as Ipv4Addr(octets: [u8; 4]) {
        make = Some(octets.into()),
        parts = |address| (address.octets(),),
        code = "std::net::Ipv4Addr::from({octets})",
        draw = |chooser| in_block(&V4_BLOCKS, chooser),
    }
    impl Ipv6Addr as Ipv6Addr(segments: [u16; 8]) {
        make = Some(segments.into()),
        parts = |address| (address.segments(),),
        code = "std::net::Ipv6Addr::from({segments})",
        draw = |chooser| {
            if chooser.sometimes(4) { (Ipv4Addr::draw(chooser).to_ipv6_mapped().segments(),) } else { in_block(&V6_BLOCKS, chooser) }
        },
    }
    impl SocketAddrV4 as SocketAddrV4(ip: Ipv4Addr, port: u16) {
        make = Some(Self::new(ip, port)),
        parts = |address| (*address.ip(), address.port()),
        code = "std::net::SocketAddrV4::new({ip}, {port})",
        is_address = true,
    }
    impl SocketAddrV6 as SocketAddrV6(ip: Ipv6Addr, port: u16) {
        make = Some(Self::new(ip, port, 0, 0)),
        parts = |address| (address.flowinfo() | address.scope_id() == 0).then(|| (*address.ip(), address.port()))?,
        code = "std::net::SocketAddrV6::new({ip}, {port}, 0, 0)",
        is_address = true,
    }
    impl SocketAddr as SocketAddr(ip: IpAddr, port: u16) {
        make = Some(Self::new(ip, port)),
        parts = |address| Some((address.ip(), address.port())).filter(|&parts| Self::from(parts) == *address)?,
        code = "std::net::SocketAddr::new({ip}, {port})",
        is_address = true,
    }
    impl SystemTime as SystemTime(secs: Seconds, nanos: Nanos) {
        make = UNIX_EPOCH.checked_add(Duration::new(secs.get()?, nanos.get()?)),
        parts = |time| {
            let since = time.duration_since(UNIX_EPOCH).ok()?;
            (Within(since.as_secs().try_into().ok()?), Within::of(since.subsec_nanos()))
        },
        code = "std::ops::Add::add(std::time::UNIX_EPOCH, std::time::Duration::new({secs}, {nanos}))",
        draw = draw_time,
    }
    impl CString as CString(bytes: Vec<NonZeroU8>) {
        make = Some(bytes.into()),
        parts = |text| (text.as_bytes().iter().copied().filter_map(NonZeroU8::new).collect(),),
        written = |text| format!("std::ffi::CString::new(*b\"{}\").unwrap()", text.as_bytes().escape_ascii()),
        draw = |chooser| {
            let is_text = chooser.sometimes(3) || chooser.sometimes(2);
            (if is_text { chooser.text().bytes().filter_map(NonZeroU8::new).collect() } else { Vec::draw(chooser) },)
        },
    }
}

impl Drawable for IpAddr {
    #[inline]
    fn draw(chooser: &mut Chooser) -> Self {
        Version::draw(chooser).into()
    }

    #[inline]
    fn encode(&self) -> Value {
        match *self {
            Self::V4(address) => Version::<_, Ipv6Addr>::V4(address),
            Self::V6(address) => Version::V6(address),
        }
        .encode()
    }

    #[inline]
    fn decode(value: &Value) -> Option<Self> {
        Version::decode(value).map(Into::into)
    }

    #[inline]
    fn code(&self) -> String {
        format!("\"{self}\".parse::<std::net::IpAddr>().unwrap()")
    }

    #[inline]
    fn survey(survey: &mut Survey) {
        survey.is_new = true;
    }
}

impl From<Version<Ipv4Addr, Ipv6Addr>> for IpAddr {
    #[inline]
    fn from(version: Version<Ipv4Addr, Ipv6Addr>) -> Self {
        match version {
            Version::V4(address) => address.into(),
            Version::V6(address) => address.into(),
        }
    }
}

ranged! {
    Ipv4Addr: |address| address.to_bits().into(), |n| Some(Self::from_bits(n.try_into().ok()?)), &[1, 1, 256];
    SystemTime: |time| time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i128),
        |n| UNIX_EPOCH.checked_add(Duration::new((n / SECOND).try_into().ok()?, (n % SECOND) as u32)), TIME_UNITS;
}

leaves!(NoNumbers: IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6, SystemTime, CString);
