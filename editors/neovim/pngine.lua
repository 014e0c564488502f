-- pngine in Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/. The server colours the text too.

vim.filetype.add({ extension = { sjon = "sjon" } })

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
