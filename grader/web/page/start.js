// The page is inert until the marker starts it. It cannot know which keys were lost while it was loading, and the rest
// of a sequence would reach the wrong student. So it starts on a click, or on a key that is part of no sequence.
import { course } from "./course.js";
import { byId } from "./dom.js";

export const isStarted = () => byId("start").hidden;

function start() {
  if (isStarted() || !course()) return;
  byId("start").hidden = true;
  for (const part of document.querySelectorAll("body > [inert], #notices > [inert]")) part.inert = false;
}

addEventListener("keydown", (event) => event.key === "F2" && start());
addEventListener("click", (event) => event.detail && start());
