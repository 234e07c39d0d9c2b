#!/usr/bin/env bash
# Trunk's last step. Splits the page and the worker, and moves the program into a folder that is named after its content, so that
# no cache and no update of a hosted site can pair the page of one build with the worker of another.
set -euo pipefail
cd "$TRUNK_STAGING_DIR"

bundle() {
  "$TRUNK_SOURCE_DIR/node_modules/.bin/esbuild" "$TRUNK_SOURCE_DIR/$1" --bundle --minify --log-level=warning "${@:2}"
}

bundle scripts/split/main.ts --platform=node | node -
node "$TRUNK_SOURCE_DIR/scripts/one_file.mjs"

# Trunk would start the page with an inline script, which the Content-Security-Policy forbids.
adapter=--define:FETCH_ADAPTER=$(node -p 'JSON.stringify([...fs.readFileSync("fetch_adapter.wasm")])')
bundle loader/page.ts --format=esm --alias:graphloupe-page=./page.js "$adapter" >start_page.js
{ cat worker.js; bundle loader/worker.ts "$adapter"; } >start_worker.js
rm page.js worker.js whole_*.wasm fetch_adapter.wasm

program=(*.js *.wasm *.css *.svg)
folder=app-$(cat "${program[@]}" one_file.html | cksum | cut -d' ' -f1)
mkdir "$folder"
mv "${program[@]}" one_file.html "$folder"
page=$(sed "/data-trunk/d; s|=\"\./|=\"./$folder/|g" index.html)
echo "$page" >index.html

files=$(printf '"%s",' "${program[@]/#/$folder/}" samples/*)
bundle loader/offline.ts "--define:BUILD={\"folder\":\"$folder\",\"files\":[${files%,}]}" >offline.js
