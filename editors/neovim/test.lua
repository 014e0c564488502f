-- Drives the server as a person would, in a folder of its own: nvim --clean -l test.lua, with pngine on the PATH.

dofile(vim.fs.dirname(vim.fs.abspath(arg[0])) .. "/pngine.lua")
local folder = vim.fn.tempname() .. " [é]"
vim.fn.mkdir(folder)
vim.fn.chdir(folder)

-- The folder has a program of the same name, which is not the server.
vim.fn.writefile({ "#!/bin/sh", "exit 1" }, "pngine")
vim.fn.setfperm("pngine", "rwx------")
vim.env.PATH = ".:" .. vim.env.PATH

local function eventually(what, holds)
  assert(vim.wait(60000, holds, 10), "never saw " .. what)
  io.write("ok: ", what, "\n")
end

local function has_text(text)
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"):find(text, 1, true) ~= nil
end

local function move_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, "there is no " .. pattern)
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 60000, 0).result
end

local function only_diagnostic_is_at(word)
  local all = vim.diagnostic.get(0)
  local at = all[1]
  return #all == 1 and vim.api.nvim_buf_get_text(0, at.lnum, at.col, at.end_lnum, at.end_col, {})[1] == word
end

-- The document has CRLF line ends, and emoji before each word that matters.
vim.fn.writefile({
  "(pass-graph\r",
  '  #| 🎨🎨 |# (pass :name trail :feedbak true :code-file "trail.wgsl")\r',
  '  (pass :name main :code """\r',
  "    @fragment fn fs() -> @location(0) vec4f {\r",
  "      /* 🎨 */ return textureLoad(trail, vec2i(), 0) * pngine.time;\r",
  '    }"""))\r',
}, "art.sjon")
vim.fn.writefile({ "@fragment fn fs() -> @location(0) vec4f { return textureLoad(prev_trail, vec2i(), 0); }" }, "trail.wgsl")

vim.cmd.edit("art.sjon")
eventually("a diagnostic under the misspelt key", function() return only_diagnostic_is_at(":feedbak") end)

move_to("feedbak")
vim.lsp.buf.code_action({ apply = true })
eventually("the quick fix mend it", function() return has_text(":feedback true") and #vim.diagnostic.get(0) == 0 end)

move_to("textureLoad")
eventually("WGSL coloured inside the string", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token ~= nil and token.type == "function"
end)

move_to("feedback")
eventually("a key's default on hover", function() return ask("textDocument/hover").contents.value:find("`false`") ~= nil end)

move_to([[pngine\.\zstime]])
eventually("the members of `pngine` offered", function()
  return vim.iter(ask("textDocument/completion")):any(function(item) return item.label == "aspect" end)
end)

move_to([[Load(\zstrail]])
vim.lsp.buf.definition()
eventually("the jump from WGSL to the pass", function() return vim.fn.line(".") == 2 and vim.fn.expand("<cword>") == "trail" end)

vim.lsp.buf.rename("after-image")
eventually("the pass renamed in the document", function() return has_text(":name after-image") and has_text("Load(after_image,") end)

vim.cmd.edit("trail.wgsl")
eventually("the pass renamed in its file", function() return has_text("prev_after_image") end)

vim.cmd([[%s/vec2i()/vec2i(nowhere)/]])
eventually("a diagnostic from two unsaved buffers", function() return only_diagnostic_is_at("nowhere") end)

vim.cmd.edit("art.sjon")
vim.lsp.buf.document_symbol()
eventually("the outline", function()
  return vim.iter(vim.fn.getloclist(0)):any(function(item) return item.text:find("after%-image") ~= nil end)
end)
