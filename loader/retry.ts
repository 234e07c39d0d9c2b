// What the page does when one of its own files cannot be fetched.

/** Says so under the header, and resolves when the user presses the button. */
export async function offerRetry(what: string): Promise<void> {
  const notice = Object.assign(document.createElement("div"), { className: "notice retry", role: "alert" });
  const reason = Object.assign(document.createElement("span"), { textContent: `${what} could not be loaded.` });
  const retry = Object.assign(document.createElement("button"), { textContent: "Try again" });
  notice.append(reason, retry);
  (document.querySelector("header") ?? document.querySelector("#file"))?.after(notice);
  await new Promise((clicked) => retry.addEventListener("click", clicked));
  notice.remove();
}
