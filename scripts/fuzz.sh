#!/bin/sh
# Runs each fuzz target, or those named after the first argument, for $1 seconds. Stable Rust will do.
set -eu

seconds=$1
shift
mkdir -p fuzz/corpus/parser fuzz/corpus/compiler fuzz/corpus/glsl fuzz/corpus/container fuzz/corpus/programs fuzz/corpus/source
mkdir -p fuzz/corpus/isf fuzz/corpus/transition

# Seeds: the documents of the fixtures and error tests, the GLSL fixtures, and the frozen PNGs with their bare bytecode.
python3 - <<'PYTHON'
import pathlib, random, zlib

root = pathlib.Path(".")
corpus = root / "fuzz/corpus"
for path in [*root.glob("fixtures/**/*.sjon"), *root.glob("tests/errors/*.sjon")]:
    for index, case in enumerate(path.read_bytes().split(b";;;\n")):
        text = b"\n".join(line for line in case.splitlines() if not line.startswith(b";"))
        for target in ("parser", "compiler"):
            (corpus / target / f"{path.stem}-{index}").write_bytes(text)
for path in [*root.glob("fixtures/glsl/*.frag"), *root.glob("fixtures/dialects/*.*")]:
    (corpus / "glsl" / path.name).write_bytes(path.read_bytes())
for target, pattern in (("isf", "*.fs"), ("transition", "*.glsl")):
    for path in root.glob(f"fixtures/isf/{pattern}"):
        (corpus / target / path.name).write_bytes(path.read_bytes())
(corpus / "toy").mkdir(exist_ok=True)
(corpus / "toy" / "toy.wgsl").write_bytes((root / "fixtures/language/assets/toy.wgsl").read_bytes())
dictionary = b"".join((root / "format-spec" / name).read_bytes() for name in ("dictionary.bin", "dictionary.wgsl"))
for path in root.glob("fixtures/v1/*.png"):
    file = path.read_bytes()
    stream = file[file.index(b"pnGp") + 5 :]
    (corpus / "container" / path.name).write_bytes(file)
    (corpus / "container" / path.stem).write_bytes(zlib.decompressobj(-15, dictionary).decompress(stream))
# A true source for the program that the `source` target packs: its meshes are holes for data 0 to 4, and blob 2.
model = (root / "fixtures/language/models.sjon").read_bytes()
buffers = b"".join(
    b"(buffer :name vertices%d :usage [vertex] :data part%d) (buffer :name indices%d :usage [index] :data part%d-indices)"
    % ((i,) * 4) for i in (0, 1)
)
data = b'\xfb\0 \xfb\1 (data :name file :file "\xfa\2\0") \xfb\3 \xfb\4'
(corpus / "source" / "models").write_bytes(data + buffers + model[model.index(b"(image-bitmap") :])
for seed in range(20):
    (corpus / "programs" / f"random-{seed}").write_bytes(random.Random(seed).randbytes(1200))
PYTHON

for target in ${*:-parser compiler glsl container programs source isf transition original toy}; do
    cargo fuzz run --release --sanitizer none "$target" -- -max_total_time="$seconds" -max_len=16384 -timeout=60
done
