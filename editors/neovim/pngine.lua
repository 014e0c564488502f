-- pngine in Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/. The server colours the text too.

vim.filetype.add({ extension = { sjon = "sjon" } })

vim.api.nvim_create_autocmd("FileType", {
  pattern = "sjon",
  command = [[setlocal commentstring=;\ %s iskeyword+=-]],
})

vim.lsp.config("pngine", { cmd = { "pngine", "lsp" }, filetypes = { "sjon", "wgsl", "glsl" } })
vim.lsp.enable("pngine")
