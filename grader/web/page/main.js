// Starts the page, and draws it whenever its state changes.
import "./controls.js";
import { isEditingInCode, showComments } from "./comments.js";
import { course } from "./course.js";
import { onChange } from "./events.js";
import { showFiles } from "./files.js";
import { showResults } from "./results.js";
import { showAddress, showHeader } from "./header.js";
import { showMarkForm } from "./mark-form.js";
import { showRubric } from "./rubric.js";
import { startSync } from "./sync.js";
import { showErrors, showUnsaved } from "./unsaved.js";
import { view } from "./view.js";

let shownStudent = null;

onChange(() => {
  showErrors();
  if (!course()) return;
  showHeader();
  showUnsaved();
  showMarkForm();
  showRubric();
  showResults();
  if (!isEditingInCode()) showFiles(); // Or the rest of the comment would be taken for commands.
  if (view.student !== shownStudent) {
    shownStudent = view.student;
    // Space or Enter would press it for the wrong student.
    if (document.activeElement.matches("#rubric button, #mark button, main button")) document.activeElement.blur();
    scrollTo(0, 0);
  }
  showComments();
  showAddress();
});

startSync();
