"""Sources, distilling, the guard and the loop. What is learned is text, in a reviewable diff."""
