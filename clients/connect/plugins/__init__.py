"""The JavaScript that `connect` installs: `client.js`, followed by the file named after the harness."""
