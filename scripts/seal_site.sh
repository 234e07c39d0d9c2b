#!/usr/bin/env bash
# Trunk's last step. Moves the program into a folder that is named after its content, so that no cache and no
# update of a hosted site can pair the page of one build with the worker of another.
set -euo pipefail
cd "$TRUNK_STAGING_DIR"

# Trunk would start the page with an inline script, which the Content-Security-Policy forbids.
echo 'import start from "./page.js"; start({ module_or_path: new URL("page_bg.wasm", import.meta.url) });' >start_page.js
# A rejection would not reach the page, as an error does.
echo 'importScripts("worker.js"); wasm_bindgen({ module_or_path: "worker_bg.wasm" }).catch(reportError);' >start_worker.js

node "$TRUNK_SOURCE_DIR/scripts/one_file.mjs"

program=(*.js *.wasm *.css *.svg one_file.html)
folder=app-$(cat "${program[@]}" | cksum | cut -d' ' -f1)
mkdir "$folder"
mv "${program[@]}" "$folder"
page=$(sed "/data-trunk/d; s|=\"\./|=\"./$folder/|g" index.html)
echo "$page" >index.html
