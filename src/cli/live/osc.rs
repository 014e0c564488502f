//! Receives Open Sound Control messages such as `/tint 1 0.5 0`, over UDP.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use rosc::{OscMessage, OscPacket, OscType};

use super::Message;
use super::complaints::quoted;
use crate::cli::exit::Failure;
use crate::cli::terminal;
use crate::workers;

/// No UDP packet is longer.
const PACKET_BYTES: usize = 1 << 16;

/// Parses the value of `--osc`.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "expected a port, or an IP address and a port, such as 9000 or 0.0.0.0:9000")
}

/// Opens the port, and says which it is, since the system chooses one for port 0.
pub fn bind(address: SocketAddr) -> Result<UdpSocket, Failure> {
    let failure = |error| Failure::Machine(format!("cannot listen for OSC on {address}: {error}"));
    let socket = UdpSocket::bind(address).map_err(failure)?;
    terminal::note(&format!("listening for OSC on {}", socket.local_addr().map_err(failure)?));
    Ok(socket)
}

/// Delivers each message, until the socket fails.
pub fn receive(socket: &UdpSocket, mut deliver: impl FnMut(Message) + Send) -> io::Result<()> {
    // rosc recurses into bundles and arrays, and only the length of a packet limits their depth.
    workers::deep(|| {
        let mut packet = vec![0; PACKET_BYTES];
        loop {
            match socket.recv(&mut packet) {
                Ok(length) => decode(&packet[..length]).into_iter().for_each(&mut deliver),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    })
}

/// The messages of a packet, in order. A bundle's time is ignored.
fn decode(packet: &[u8]) -> Vec<Message> {
    let mut unread = match rosc::decoder::decode_udp(packet) {
        // rosc leaves the rest of a bundle unread from the first part that is damaged. Some senders pad with zeros.
        Ok((rest, packet)) if rest.iter().all(|byte| *byte == 0) => vec![packet],
        _ => return vec![Err("a packet that is not valid OSC".into())],
    };
    let mut messages = Vec::new();
    while let Some(packet) = unread.pop() {
        match packet {
            OscPacket::Bundle(bundle) => unread.extend(bundle.content.into_iter().rev()),
            OscPacket::Message(message) => messages.push(setting(message)),
        }
    }
    messages
}

fn setting(OscMessage { addr, args }: OscMessage) -> Message {
    let numbers = numbers(args);
    let problem = || format!("the OSC message {}: expected one or more numbers", quoted(&addr));
    Ok((addr.trim_start_matches('/').replace('/', "."), numbers.ok_or_else(problem)?))
}

/// The numbers of `arguments` and of any arrays among them, or `None` if there is anything else.
fn numbers(mut arguments: Vec<OscType>) -> Option<Vec<f64>> {
    let mut numbers = Vec::new();
    while let Some(argument) = arguments.pop() {
        match argument {
            OscType::Int(number) => numbers.push(number.into()),
            OscType::Long(number) => numbers.push(number as f64),
            // By way of its shortest digits, so that the panel saves 0.1 and not 0.10000000149.
            OscType::Float(number) => numbers.push(number.to_string().parse().ok()?),
            OscType::Double(number) => numbers.push(number),
            OscType::Bool(is_on) => numbers.push(is_on.into()),
            // This is an impulse, which has no value.
            OscType::Inf => {}
            OscType::Array(array) => arguments.extend(array.content),
            _ => return None,
        }
    }
    numbers.reverse();
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle(parts: &[&[u8]]) -> Vec<u8> {
        let mut bundle = b"#bundle\0\0\0\0\0\0\0\0\x01".to_vec();
        for part in parts {
            bundle.extend((part.len() as u32).to_be_bytes());
            bundle.extend(*part);
        }
        bundle
    }

    /// Has every kind of number, an array, and a bundle in a bundle.
    fn sample() -> Vec<u8> {
        let numbers: [&[u8]; 4] =
            [&(-1_i32).to_be_bytes(), &0.1_f32.to_be_bytes(), &2.5_f64.to_be_bytes(), &7_i64.to_be_bytes()];
        let curve = [b"/look/curve\0,i[fd]hTF\0\0\0", &numbers.concat()[..]].concat();
        bundle(&[&bundle(&[&curve]), b"/a.b\0\0\0\0,T\0\0", b"/c\0\0,s\0\0hi\0\0", b"/d\0\0,\0\0\0"])
    }

    #[test]
    fn a_bundle_gives_its_messages_in_order() {
        let wanted = [
            Ok(("look.curve".into(), vec![-1.0, 0.1, 2.5, 7.0, 1.0, 0.0])),
            Ok(("a.b".into(), vec![1.0])),
            Err("the OSC message `/c`: expected one or more numbers".into()),
            Ok(("d".into(), Vec::new())),
        ];
        assert_eq!(decode(&sample()), wanted);
    }

    #[test]
    fn damage_to_any_byte_is_survived_and_a_packet_that_is_cut_short_is_reported() {
        let sample = sample();
        assert_eq!(decode(&sample[..sample.len() - 1]), [Err("a packet that is not valid OSC".into())]);
        for at in 0..sample.len() {
            assert!(decode(&sample[..at]).len() < 4);
            for byte in 0..=u8::MAX {
                let damaged = [&sample[..at], &[byte], &sample[at + 1..]].concat();
                assert!(decode(&damaged).len() <= 4, "{damaged:?}");
            }
        }
    }

    #[test]
    fn the_deepest_packets_fit_the_stack() {
        let mut bundles = b"/a\0\0,T\0\0".to_vec();
        while bundles.len() < PACKET_BYTES {
            bundles = bundle(&[&bundles]);
        }
        let [open, close] = ["[", "]"].map(|bracket| bracket.repeat(PACKET_BYTES / 2));
        let arrays = |last: &str| format!("/a\0\0,{open}T{close}{last}\0").into_bytes();
        workers::deep(|| {
            for packet in [bundles, arrays("\0")] {
                assert_eq!(decode(&packet), [Ok(("a".into(), vec![1.0]))]);
            }
            // These arrays are dropped whole.
            assert!(matches!(decode(&arrays("N"))[..], [Err(_)]));
        });
    }

    #[test]
    fn a_port_alone_is_on_the_loopback_address() {
        for text in ["9000", "localhost:9000", "127.0.0.1:9000"] {
            assert_eq!(address(text).unwrap().to_string(), "127.0.0.1:9000");
        }
        assert_eq!(address("[::1]:9").unwrap().to_string(), "[::1]:9");
        assert!(address("65536").is_err() && address("").is_err());
    }
}
