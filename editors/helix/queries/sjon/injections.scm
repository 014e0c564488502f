; A shader is the middle one of the three strings that follow its key. Its own two quotes come with it.

((symbol) @_key . (string) . (string) @injection.content
  (#any-of? @_key ":code" ":init")
  (#set! injection.language "wgsl"))

((symbol) @_key . (string) . (string) @injection.content
  (#eq? @_key ":glsl")
  (#set! injection.language "glsl"))
