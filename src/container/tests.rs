//! The container's exact bytes, and what it says of files that are damaged or hostile.

use std::sync::LazyLock;

use super::*;
use crate::program::schema::Value;
use crate::program::*;

static SPECIFICATION: LazyLock<String> = LazyLock::new(|| {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/format-spec/README.md")).unwrap()
});

/// The bytecode of the specification's worked example: the bytes that start each line of its listing.
fn example() -> Vec<u8> {
    let listing = SPECIFICATION.split("```bytes").nth(1).unwrap().split("```").next().unwrap();
    let words = listing.lines().flat_map(|line| line.split("  ").next().unwrap().split_whitespace());
    words.map(|word| u8::from_str_radix(word, 16).unwrap()).collect()
}

fn chunk(bytecode: &[u8]) -> Vec<u8> {
    [&[VERSION], &miniz_oxide::deflate::compress_to_vec(bytecode, 1)[..]].concat()
}

fn load(bytecode: &[u8]) -> Result<Program, LoadError> {
    Program::from_chunk(&chunk(bytecode))
}

fn packed() -> Vec<u8> {
    let mut poster = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(2, 2).write_to(&mut poster, image::ImageFormat::Png).unwrap();
    load(&example()).unwrap().embed(poster.get_ref()).unwrap()
}

#[track_caller]
fn refusal(change: impl FnOnce(&mut Forms)) -> String {
    let mut forms = load(&example()).unwrap().forms().clone();
    change(&mut forms);
    load(&wire::encode(Forms::TYPE, &forms.to_value())).unwrap_err().to_string()
}

#[test]
fn the_worked_example_decodes_and_encodes_exactly() {
    let program = load(&example()).unwrap();
    let forms = program.forms();
    assert_eq!(forms.render_passes.first().unwrap().color_attachments[0].clear_value, [1.0, 0.5, 0.0, 1.0]);
    assert_eq!(forms.frames.first().unwrap().perform, [Step::Render(Id::new(0))]);
    assert_eq!(wire::encode(Forms::TYPE, &forms.to_value()), example());
}

#[cfg(feature = "compiler")]
#[test]
fn the_worked_example_is_what_its_document_compiles_to() {
    let text = SPECIFICATION.split("```sjon").nth(1).unwrap().split("```").next().unwrap();
    let files = std::collections::HashMap::new();
    let compiled = crate::compile("example", text.as_bytes(), &files, &Default::default()).unwrap();
    assert_eq!(compiled.program, load(&example()).unwrap());
}

#[test]
fn the_dictionary_is_the_one_specified() {
    let dictionary = &deflate::DICTIONARY;
    let stated = format!("{} bytes with the CRC-32 `{:08x}`", dictionary.len(), crc32fast::hash(dictionary));
    assert!(dictionary.len() <= 2048 && SPECIFICATION.contains(&stated), "{stated}");
}

#[test]
fn the_chunk_follows_the_header_and_is_read_from_anywhere() {
    let file = packed();
    let png = Png::parse(&file).unwrap();
    assert_eq!(
        png.chunks().map(|chunk| chunk.kind).collect::<Vec<_>>(),
        [*b"IHDR", *b"pnGp", *b"IDAT", *b"IEND"]
    );
    let (start, end) = (33, 33 + 12 + png.chunks().nth(1).unwrap().data.len());
    let last = file.len() - 12;
    let moved = [&file[..start], &file[end..last], &file[start..end], &file[last..], b"appended"].concat();
    assert_eq!(Program::from_png(&moved).unwrap(), png.program().unwrap());
}

#[test]
fn a_file_cut_at_any_length_is_said_to_be() {
    let file = packed();
    for length in 0..file.len() {
        assert_eq!(
            Program::from_png(&file[..length]).unwrap_err().to_string(),
            "the file is damaged: it is cut short"
        );
    }
    let (data, bytecode) = (load(&example()).unwrap().to_chunk().unwrap(), example());
    assert!(
        (0..data.len())
            .all(|length| matches!(Program::from_chunk(&data[..length]), Err(LoadError::Damaged(_))))
    );
    assert!(
        (0..bytecode.len()).all(|length| matches!(load(&bytecode[..length]), Err(LoadError::Damaged(_))))
    );
}

#[test]
fn a_flipped_bit_anywhere_in_the_chunk_is_damage() {
    let file = packed();
    let length = Png::parse(&file).unwrap().chunks().nth(1).unwrap().data.len();
    for bit in 33 * 8..(33 + 12 + length) * 8 {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(Program::from_png(&flipped), Err(LoadError::Damaged(_))), "bit {bit}");
    }
}

#[test]
fn trailing_bytes_are_refused() {
    assert!(matches!(load(&[example(), vec![0]].concat()), Err(LoadError::Damaged(_))));
    assert!(matches!(
        Program::from_chunk(&[chunk(&example()), vec![0]].concat()),
        Err(LoadError::Damaged(_))
    ));
}

#[test]
fn a_newer_version_key_or_member_is_said_to_be() {
    let unknown_key = [0x80, 0x80, 0x80, 0x80, 0x01];
    let unknown_alpha_mode = [0x01, 0x01, 0x63];
    for result in [Program::from_chunk(&[VERSION + 1, 0]), load(&unknown_key), load(&unknown_alpha_mode)] {
        assert!(result.unwrap_err().to_string().starts_with("this file was made by a newer pngine"));
    }
}

#[test]
fn bombs_and_false_lengths_are_refused() {
    assert!(
        load(&vec![0; limits::PAYLOAD_BYTES + 1]).unwrap_err().to_string().contains("128 MiB of bytecode")
    );
    // A list of samplers that claims 2³² − 1 items: first with none, then with more than the limit allows.
    let samplers = [0x80, 0x10, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F];
    assert!(matches!(load(&samplers), Err(LoadError::Damaged(_))));
    let many = load(&[&samplers[..], &vec![0; limits::PROGRAM_VALUES]].concat());
    assert!(many.unwrap_err().to_string().contains("keys and list elements"));
    // A shader that claims 4 GB of text.
    assert!(matches!(load(&[0x10, 1, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F]), Err(LoadError::Damaged(_))));
    let repeats = Blob {
        stride: 256,
        order: [vec![0], vec![1; 1 << 20]].concat().into(),
        ..Blob::plain([0; 256].into())
    };
    assert!(refusal(|forms| _ = forms.blobs.add(repeats)).contains("128 MiB of data"));
}

#[test]
fn what_unpack_would_multiply_is_counted_at_each_use() {
    let shared = |forms: &mut Forms| forms.blobs.add(Blob::plain(vec![0; 1 << 20].into()));
    let message = refusal(|forms| {
        let file = Some(shared(forms));
        forms.data = (0..200).map(|_| Data { file, ..Data::blank() }).collect();
    });
    assert!(message.contains("128 MiB of data"), "{message}");
    let message = refusal(|forms| {
        let file = shared(forms);
        forms.wasm_calls =
            (0..200).map(|instance| WasmCall { file, instance, returns: 4, ..WasmCall::blank() }).collect();
    });
    assert!(message.contains("128 MiB of data"), "{message}");
    assert!(refusal(|forms| forms.frames[Id::new(0)].name = "n".repeat(256)).contains("255 bytes"));
}

#[test]
fn what_the_engine_would_trip_on_is_refused() {
    let buffer = |pool| Buffer { pool, usage: Schema::from_value(Value::U32(32)), ..Buffer::blank() };
    let expect = |message: String, part: &str| assert!(message.contains(part), "{message}");
    expect(
        refusal(|forms| forms.render_passes = Table::default()),
        "refers to render-pass 0, which does not exist",
    );
    expect(refusal(|forms| _ = forms.buffers.add(buffer(0))), "`:pool` must be from 1 to 4096");
    expect(refusal(|forms| forms.buffers = (0..200).map(|_| buffer(4096)).collect()), "GPU objects");
    expect(refusal(|forms| _ = forms.data.add(Data::blank())), "exactly one source");
    expect(
        refusal(|forms| _ = forms.blobs.add(Blob { order: [1].into(), ..Blob::blank() })),
        "rows do not add up",
    );
    expect(refusal(|forms| forms.render_passes[Id::new(0)].blend_constant[0] = f32::NAN), "a finite number");
    let code = format!("const x = 1{};", "+1".repeat(100_000));
    expect(refusal(|forms| _ = forms.shaders.add(Shader { code, ..Shader::blank() })), "512");
}

#[test]
fn every_layout_of_a_blob_is_lossless_and_images_are_stored() {
    let noise = |length: u32| (0..length).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8);
    let ramp: Vec<u8> = (0..4000).flat_map(|index| (index as f32).to_le_bytes()).collect();
    let image: Vec<u8> = noise(64).cycle().take(5000).collect();
    let mut forms = Forms::blank();
    for bytes in [&image, &ramp, &noise(999).collect()] {
        let file = Some(forms.blobs.add(Blob::plain(bytes[..].into())));
        forms.data.add(Data { file, ..Data::blank() });
    }
    forms.images.add(Image { width: 1, height: 1, ..Image::blank() });
    let data = Program::verify(forms.clone()).unwrap().to_chunk().unwrap();
    assert!(data.windows(image.len()).any(|window| window == image));
    let loaded = Program::from_chunk(&data).unwrap();
    assert_eq!(loaded.forms().blobs[Id::new(1)].stride, 4);
    assert!(loaded.forms().blobs.iter().zip(forms.blobs.iter()).all(|(a, b)| a.unpacked() == b.unpacked()));
}

#[cfg(feature = "compiler")]
#[test]
fn a_strangers_names_stay_names_when_unpacked() {
    let mut forms = load(&example()).unwrap().forms().clone();
    let hostile = [
        "../../etc/passwd",
        "x) (data :name y :file \"/etc/passwd\"",
        "canvas",
        "\u{1b}[2J",
        "same",
        "same",
        "SAME",
    ];
    for (index, name) in hostile.into_iter().enumerate() {
        let file = Some(forms.blobs.add(Blob::plain([index as u8].into())));
        forms.data.add(Data { name: name.into(), file, ..Data::blank() });
    }
    let code = "// \"\"\") (frame :name evil :perform []) \u{1b}\n@compute @workgroup_size(1) fn main() {}";
    forms.shaders.add(Shader { name: "s".into(), code: code.into(), ..Shader::blank() });
    let unpacked = Program::verify(forms).unwrap().unpack("../out");
    assert!(!unpacked.document.contains('\u{1b}'));
    assert!(unpacked.assets.iter().all(|(name, _)| name.starts_with("out-") && !name.contains(['/', '\\'])));
    let files: std::collections::HashMap<_, _> = unpacked.assets.into_iter().collect();
    // A shader that nothing uses would be left out of the program.
    let document = unpacked.document + "(compute-pipeline :name p :layout auto (compute :module s))";
    let again = crate::compile("out", document.as_bytes(), &files, &Default::default()).unwrap().program;
    assert_eq!((again.forms().frames.len(), files.len()), (1, 7));
    assert_eq!(again.forms().shaders[Id::new(0)].code, code);
}
