// Keeps each element that has data-live="URL" in step with that live route.
(() => {
  "use strict";
  const FIRST_RETRY = 500, LAST_RETRY = 15000;
  const SILENCE = 40000; // the server sends something every 15 s
  const HIDDEN = 5000; // over HTTP/1.1, all the tabs of a site share six connections

  // Streams.

  const streams = new Map(); // by URL
  const shown = new WeakMap(); // the event that each element has
  const liveElements = () => [...document.querySelectorAll("[data-live]")];
  const urlOf = (element) => new URL(element.getAttribute("data-live"), location.href).href;
  let isPaused = false, pausing;

  // Opens the streams that elements want, closes the others, and shows what is new.
  function sync() {
    const wanted = new Set();
    for (const element of isPaused ? [] : liveElements()) {
      const url = urlOf(element);
      wanted.add(url);
      if (!streams.has(url)) streams.set(url, follow(url));
      const { state, event } = streams.get(url);
      if (element.getAttribute("data-live-state") !== state) element.setAttribute("data-live-state", state);
      if (event && shown.get(element) !== event) show(element, event);
    }
    for (const [url, stream] of streams) {
      if (!wanted.has(url) && streams.delete(url)) stream.stop();
    }
  }

  function follow(url) {
    let attempt, isStopped = false, delay = FIRST_RETRY;
    const stream = { state: "connecting", stop: () => { isStopped = true; attempt.abort(); } };
    const report = (news) => { Object.assign(stream, news); sync(); };
    (async () => {
      while (!isStopped) {
        attempt = new AbortController();
        const isRefused = await listen(url, attempt, (event) => {
          delay = FIRST_RETRY;
          report({ state: "open", event });
        }).catch(() => false);
        attempt.abort();
        report({ state: isRefused ? "closed" : "connecting" });
        if (isRefused) return;
        await new Promise((resume) => setTimeout(resume, delay * (0.5 + Math.random())));
        delay = Math.min(2 * delay, LAST_RETRY);
      }
    })();
    return stream;
  }

  // Reads events until the stream ends, and tells whether asking again is of no use. An
  // EventSource would follow a redirect to another page, and hides the status and the silence.
  async function listen(url, attempt, receive) {
    let silence = setTimeout(() => attempt.abort(), SILENCE);
    try {
      const options = { headers: { accept: "text/event-stream" }, cache: "no-store", redirect: "manual", signal: attempt.signal };
      const response = await fetch(url, options);
      const type = response.headers.get("wo-live-type");
      if (!response.ok || type === null) return response.status < 500 && ![408, 429].includes(response.status);
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = "", read; !(read = await reader.read()).done;) {
        clearTimeout(silence);
        silence = setTimeout(() => attempt.abort(), SILENCE);
        const events = (rest + read.value).split("\n\n");
        rest = events.pop();
        if (events.length === 0) continue;
        const lines = events.pop().split("\n").filter((line) => line.startsWith("data: "));
        receive({ data: lines.map((line) => line.slice(6)).join("\n"), isHTML: /^text\/html\b/i.test(type) });
      }
      return false;
    } finally {
      clearTimeout(silence);
    }
  }

  function show(element, event) {
    shown.set(element, event);
    const parsed = document.createElement("template"), id = element.getAttribute("id");
    if (event.isHTML) parsed.innerHTML = event.data;
    else parsed.content.append(event.data);
    const source = id && parsed.content.getElementById(id);
    if (!source && event.isHTML && /^\s*<(!doctype|html)\b/i.test(event.data)) return; // the page no longer has it
    morphChildren(element, source || parsed.content);
    element.dispatchEvent(new CustomEvent("live:update", { bubbles: true }));
  }

  // Morphing. A node that stays keeps its focus, scroll and typed text, so as many stay as can.

  const attribute = (node, name) => node?.getAttribute?.(name) ?? "";
  const kind = (node) => [node.nodeName, ...["id", "name", "type", "action", "data-live"].map((name) => attribute(node, name))].join("\n");

  // The ways to tell that two nodes are the same, best first.
  const likenesses = [
    (node) => node.nodeName + (node.outerHTML ?? node.nodeValue),
    (node) => kind(node) + kind(node.querySelector?.("[id], [action]") ?? node),
    kind,
  ];

  function pair(olds, news) {
    const oldOf = new Map(), left = new Set(olds);
    for (const likeness of likenesses) {
      const unpaired = news.filter((node) => !oldOf.has(node));
      if (unpaired.length === 0) break;
      const alike = Map.groupBy([...left].reverse(), likeness);
      for (const node of unpaired) {
        const old = alike.get(likeness(node))?.pop();
        if (old && left.delete(old)) oldOf.set(node, old);
      }
    }
    return [oldOf, left];
  }

  function morphChildren(parent, source) {
    const news = [...source.childNodes], [oldOf, gone] = pair(parent.childNodes, news);
    for (const node of gone) parent.removeChild(node);
    let next = parent.firstChild;
    for (const fresh of news) {
      const node = oldOf.get(fresh) ?? fresh;
      // Moving a node would blur what is in it, so the others move round it.
      if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
      else parent.insertBefore(node, next);
      if (node !== fresh && !node.isEqualNode(fresh)) morph(node, fresh);
    }
  }

  // A field follows its attributes only until somebody changes it, which is just what is wanted.
  function morph(node, fresh) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      node.nodeValue = fresh.nodeValue;
      return;
    }
    const isOurs = (name) => name !== "data-live-state" && !(name === "open" && node.matches("details, dialog"));
    for (const name of node.getAttributeNames()) {
      if (isOurs(name) && !fresh.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const name of fresh.getAttributeNames()) {
      if (isOurs(name) && node.getAttribute(name) !== fresh.getAttribute(name)) node.setAttributeNode(fresh.getAttributeNode(name).cloneNode());
    }
    const isEdited = node.isContentEditable && node === document.activeElement;
    if (!isEdited && !node.hasAttribute("data-live")) morphChildren(node, fresh);
  }

  function pause(on) {
    clearTimeout(pausing);
    isPaused = on;
    sync();
  }

  function heedVisibility() {
    if (document.hidden) pausing = setTimeout(pause, HIDDEN, true);
    else pause(false);
  }

  function start() {
    new MutationObserver(sync).observe(document, { subtree: true, childList: true, attributeFilter: ["data-live"] });
    document.addEventListener("visibilitychange", heedVisibility);
    addEventListener("pagehide", () => pause(true));
    sync();
    heedVisibility();
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
