// What a version changed.

import { ask, ofSkill } from './api.js';
import { h } from './dom.js';
import { given, paged, scroller } from './parts.js';
import { short } from './words.js';

const PAGE_SIZE = 1000;

/** @typedef {{kind: string, text: string, from?: number, to?: number}} Row */

/**
 * Each line of a hunk starts with its own sign, so no content can pass for a
 * header.
 * @param {string} patch
 */
function parse(patch) {
	/** @type {Row[]} */
	const rows = [];
	let from = 0, to = 0, inHunk = false;

	for (const line of patch.split('\n').filter(Boolean)) {
		const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line), text = line.slice(1);
		const file = /^diff --git ("?)a\/(.*)\1 \1b\/\2\1$/.exec(line);

		inHunk = hunk !== null || (inHunk && /^[-+ \\]/.test(line));
		if (hunk) {
			[from, to] = [Number(hunk[1]), Number(hunk[2])];
			rows.push({ kind: 'remark', text: line });
		} else if (file) {
			rows.push({ kind: 'file', text: file[2] });
		} else if (!inHunk || line[0] === '\\') {
			if (!/^(---|\+\+\+) /.test(line))
				rows.push({ kind: 'remark', text: line });
		} else if (line[0] === '+') {
			rows.push({ kind: 'plus', text, to: to++ });
		} else if (line[0] === '-') {
			rows.push({ kind: 'minus', text, from: from++ });
		} else {
			rows.push({ kind: 'same', text, from: from++, to: to++ });
		}
	}
	return rows;
}

/** @param {Row} r */
function row(r) {
	if (r.kind === 'file' || r.kind === 'remark')
		return h(`tr.${r.kind}`, {}, h(r.kind === 'file' ? 'th' : 'td', { colspan: 4 }, r.text));
	return h(`tr.${r.kind}`, {}, h('td.number', {}, r.from), h('td.number', {}, r.to),
		h('td.sign', {}, r.kind === 'plus' ? '+' : r.kind === 'minus' && '−'),
		h('td.text', {}, r.text));
}

/**
 * @param {string} path
 * @param {number} version
 */
export function diff(path, version) {
	/** @type {Answer<Diff>} */
	const answer = ask(ofSkill(path, 'diff'), { version });

	return given(answer, d => [
		d.against && d.against.path !== d.path &&
			h('p', {}, 'Moved from ', h('bdi.locator', {}, short(d.against.path)), '.'),
		d.diff
			? paged(parse(d.diff), some => scroller('Diff',
				h('table.code.diff', {}, h('tbody', {}, some.map(row)))), { size: PAGE_SIZE })
			: h('p.none', {}, 'No file differs from the version before.'),
	]);
}
