// Starts `wo lsp` for .wo files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  client = new LanguageClient("wo", "wo", { command: "wo", args: ["lsp"] }, {
    documentSelector: [{ language: "wo" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/{*.wo,*.go,wo.toml}") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
