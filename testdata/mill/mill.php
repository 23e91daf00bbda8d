<?php
// Mill grinds for a moment.
function grind($rounds) { $total = 0; for ($i = 0; $i < $rounds; $i++) $total += $i * $i; return str_repeat("x", $total % 5000); }
function sift($depth) { return $depth ? sift($depth - 1) : grind(20000); }
grind(60000);
sift(2);
