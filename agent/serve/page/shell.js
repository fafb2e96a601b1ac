// Commands for people to paste into a shell.

import { hasInvisible } from './invisible.js';

/**
 * A quote or a backslash goes outside the quotes, where fish agrees with sh.
 * What cannot be seen is written in octal, so the command is what it seems.
 * @param {string} word
 */
function quote(word) {
	if (/^[\w/.:@+,-][\w/.:@+,=%-]*$/.test(word))
		return word;
	return word.split(/(['\\])/).map((part, i) => {
		if (i % 2)
			return `\\${part}`;
		if (!hasInvisible(part))
			return part && `'${part}'`;
		return `$'${Array.from(new TextEncoder().encode(part), byte =>
			byte < 0x20 || byte > 0x7e || byte === 0x21
				? `\\${byte.toString(8).padStart(3, '0')}`
				: String.fromCharCode(byte)).join('')}'`;
	}).join('') || "''";
}

/** @param {string[]} words */
export function commandWords(...words) {
	return ['skilltrail', ...words].map(quote).join(' ');
}

/**
 * @param {string} name
 * @param {string} operand
 * @param {string[]} flags
 */
export function commandLine(name, operand, ...flags) {
	const words = operand.startsWith('-') ? [...flags, '--', operand] : [operand, ...flags];

	return commandWords(name, ...words);
}
