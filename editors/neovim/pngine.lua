-- pngine in Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/. The server colours the text too.

-- F# and Forth have `.fs` too, so such a file is GLSL only if it starts as an ISF shader does.
local function isf(_, buffer)
  local start = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 8, false), " ")
  return start:match("^%s*/%*%s*{") and "glsl" or nil
end

vim.filetype.add({
  extension = { sjon = "sjon", isf = "glsl", vs = "glsl" },
  pattern = { [".*%.fs"] = { isf, { priority = 1 } } },
})

vim.api.nvim_create_autocmd("FileType", {
  pattern = "sjon",
  command = [[setlocal commentstring=;\ %s iskeyword+=-]],
})

-- Windows looks for a bare name in the current folder first, and that may be a stranger's. So only the absolute
-- entries of the PATH are searched.
local function start(dispatchers)
  local is_windows = vim.fn.has("win32") == 1
  for folder in vim.gsplit(vim.env.PATH or "", is_windows and ";" or ":") do
    local program = vim.fs.joinpath(folder, is_windows and "pngine.exe" or "pngine")
    if vim.fn.isabsolutepath(folder) == 1 and vim.fn.executable(program) == 1 then
      return vim.lsp.rpc.start({ program, "lsp" }, dispatchers)
    end
  end
  error("pngine is not on the PATH")
end

vim.lsp.config("pngine", { cmd = start, filetypes = { "sjon", "wgsl", "glsl" } })
vim.lsp.enable("pngine")
