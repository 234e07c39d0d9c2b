// The part of the page that a first picture does not need: dialogs, costs, comparing and editing.

import { offerRetry } from "./retry";

const WHAT = "A part of the page";

export async function fetchRest(address: string): Promise<WebAssembly.Module> {
  for (;;) {
    try {
      return await WebAssembly.compile(await (await fetch(address)).arrayBuffer());
    } catch {
      await offerRetry(WHAT);
    }
  }
}

/**
 * For a link or a click that needs it before it has arrived. A failure ends the page in the middle of a call, so it
 * must start again. No edit is lost by that, since the editor comes later still.
 */
export function fetchRestNow(address: string): WebAssembly.Module {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  // A page may wait only for text. In this charset, the low half of each character is one byte of the file.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  try {
    request.send();
    const { responseText } = request;
    return new WebAssembly.Module(new Uint8Array(responseText.length).map((_, at) => responseText.charCodeAt(at)));
  } catch (error) {
    // Whatever was offered before would not mend this.
    for (const notice of document.querySelectorAll(".notice.retry")) notice.remove();
    offerRetry(WHAT).then(() => location.reload());
    throw error;
  }
}
