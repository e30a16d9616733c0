-- wo for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { wo = "wo" } })

vim.lsp.config("wo", { cmd = { "wo", "lsp" }, filetypes = { "wo" }, root_markers = { "wo.toml", ".git" } })
vim.lsp.enable("wo")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "wo",
  callback = function()
    vim.bo.commentstring = "-- %s"
    vim.bo.expandtab = true
    vim.bo.shiftwidth = 2
    vim.opt_local.iskeyword:append("-")
  end,
})
