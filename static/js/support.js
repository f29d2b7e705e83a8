// Says so when the form will be a plain one. Any browser must be able to read this file, so it is ES5.

(function () {
  var root = document.documentElement;
  var lost = false;

  try {
    // replaceChildren is the newest thing that the queue calls.
    if (window.indexedDB && window.BigInt && root.replaceChildren && window.counterfoil) {
      root.setAttribute("data-can-queue", "");
    }
  } catch (_) {} // Where storage is forbidden, even a look at it throws.

  // A module that did not arrive fires this. One that could not be parsed does not.
  document.getElementById("modules").addEventListener("error", function () {
    lost = true;
  });

  // By now page.js has run, if it ever will.
  document.addEventListener("DOMContentLoaded", function () {
    var working = root.hasAttribute("data-can-queue") && /scripts/.test(root.className);
    var notice = document.getElementById("plain");
    if (working || !notice || !/field/.test(document.body.className)) return;
    document.getElementById(lost || !window.counterfoil ? "not-loaded" : "too-old").removeAttribute("hidden");
    notice.removeAttribute("hidden");
  });
})();
