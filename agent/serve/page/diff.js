// What a version changed, and where its new lines came from.

import { ask, ofSkill } from './api.js';
import { limits } from './blame.js';
import { h } from './dom.js';
import { Margin, alike } from './origins.js';
import { given, paged, scroller } from './parts.js';
import { here } from './route.js';
import { short } from './words.js';

const PAGE_SIZE = 1000;

/** Each file costs a question. The others on a page get a link to their blame. */
const FILES_TRACED = 6;

/** @typedef {{kind: string, file: string, text: string, from?: number, to?: number}} Row */

/**
 * An unusual name comes in C's quotes, with bytes in octal.
 * @param {string} name
 */
function unquoted(name) {
	return new TextDecoder().decode(Uint8Array.from(name.match(/\\[0-7]{3}|./g) ?? [],
		byte => byte.length > 1 ? parseInt(byte.slice(1), 8) : byte.charCodeAt(0)));
}

/**
 * Each line of a hunk starts with its own sign, so no content can pass for a
 * header.
 * @param {string} patch
 */
function parse(patch) {
	/** @type {Row[]} */
	const rows = [];
	let from = 0, to = 0, inHunk = false, file = '';

	for (const line of patch.split('\n').filter(Boolean)) {
		const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line), text = line.slice(1);
		const header = /^diff --git ("?)a\/(.*)\1 \1b\/\2\1$/.exec(line);

		inHunk = hunk !== null || (inHunk && /^[-+ \\]/.test(line));
		if (hunk) {
			[from, to] = [Number(hunk[1]), Number(hunk[2])];
			rows.push({ kind: 'remark', file, text: line });
		} else if (header) {
			file = header[1] ? unquoted(header[2]) : header[2];
			rows.push({ kind: 'file', file, text: file });
		} else if (!inHunk || line[0] === '\\') {
			if (!/^(---|\+\+\+) /.test(line))
				rows.push({ kind: 'remark', file, text: line });
		} else if (line[0] === '+') {
			rows.push({ kind: 'plus', file, text, to: to++ });
		} else if (line[0] === '-') {
			rows.push({ kind: 'minus', file, text, from: from++ });
		} else {
			rows.push({ kind: 'same', file, text, from: from++, to: to++ });
		}
	}
	return rows;
}

/**
 * @param {Row[]} rows
 * @param {(file: string) => Answer<Blame>} blameOf
 */
function sheet(rows, blameOf) {
	const files = [...new Set(rows.filter(r => r.kind === 'plus').map(r => r.file))];
	const blames = new Map(files.slice(0, FILES_TRACED).map(file => [file, blameOf(file)]));
	const lines = rows.map(r =>
		r.kind === 'plus' ? blames.get(r.file)?.value?.lines[Number(r.to) - 1] : undefined);
	const margin = new Margin(lines.flatMap(line => line ?? []));
	/** @type {(r: Row, i: number) => Child} */
	const origin = (r, i) => {
		const line = lines[i], answer = blames.get(r.file);

		if (line)
			return !alike(line, lines[i - 1]) && margin.cite(line);
		if (r.kind !== 'plus' || rows[i - 1]?.kind === 'plus')
			return null;
		return answer
			? answer.time && h('span.dim', { title: answer.error }, 'not traced')
			: h('a', { href: here({ tab: null, file: r.file, page: null }) }, 'Blame');
	};
	/** @type {(r: Row, i: number) => Child} */
	const row = (r, i) => r.kind === 'file' || r.kind === 'remark'
		? h(`tr.${r.kind}`, {}, h(r.kind === 'file' ? 'th' : 'td', { colspan: 5 }, r.text))
		: h(`tr.${r.kind}${margin.tint(lines[i])}`, {},
			h('td.origin', {}, origin(r, i)), h('td.number.wide', {}, r.from), h('td.number', {}, r.to),
			h('td.sign', {}, r.kind === 'plus' ? '+' : r.kind === 'minus' && '−'),
			h('td.text', {}, r.text));

	return h('div.stack', {},
		limits(Array.from(blames.values(), answer => answer.value)),
		scroller('Diff', h('table.code.diff', {}, h('tbody', {}, rows.map(row)))), margin.legend());
}

/**
 * @param {string} path
 * @param {number} version
 */
export function diff(path, version) {
	/** @type {Answer<Diff>} */
	const answer = ask(ofSkill(path, 'diff', version), { mask: 1 });
	/** @param {string} file */
	const blameOf = file => ask(ofSkill(path, 'blame', version), { file, mask: 1 }, 'lines');

	return given(answer, d => [
		d.against && d.against.path !== d.path &&
			h('p', {}, 'Moved from ', h('bdi.locator', {}, short(d.against.path)), '.'),
		d.diff
			? paged(parse(d.diff), some => sheet(some, blameOf), { size: PAGE_SIZE })
			: h('p.none', {}, 'No file differs from the version before.'),
	]);
}
