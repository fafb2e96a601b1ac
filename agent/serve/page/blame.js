// Where each line of a file came from.

import { ask, ofSkill } from './api.js';
import { h } from './dom.js';
import { findingTitle } from './findings.js';
import { Margin, alike } from './origins.js';
import { blind, given, grouped, paged, scroller, toggle } from './parts.js';
import { here, route } from './route.js';
import { count } from './words.js';

const PAGE_SIZE = 500;

/**
 * Each limit that bears on these answers, said once.
 * @param {(Blame | undefined)[]} blames
 */
export function limits(blames) {
	const met = blames.flatMap(b => b?.limits ?? []).map(l => `in version ${l.version}, ${l.message}.`);

	return Array.from(new Set(met), cause => blind(cause));
}

/**
 * @param {Line[]} lines
 * @param {Map<string, Finding[]>} findings by line
 */
function sheet(lines, findings) {
	const margin = new Margin(lines), chosen = route().params.line;
	const rows = lines.map((line, i) => {
		const starts = !alike(line, lines[i - 1]);

		return h(`tr${margin.tint(line)}`, {
			'class': starts && 'starts',
			'data-line': line.line,
			'aria-current': `${line.line}` === chosen && 'location',
		},
		h('td.origin', {}, starts && margin.cite(line)),
		h('td.number', {}, starts && h('a', {
			'href': here({ version: line.version, tab: 'diff', line: null, page: null }),
			'aria-label': `Written in version ${line.version}`,
		}, `@${line.version}`)),
		h('td.number', {}, line.line),
		h('td', {}, h('div.text', {}, line.text),
			h('div.remarks', {}, findings.get(`${line.line}`)?.map(findingTitle))));
	});

	return h('div.stack', {},
		scroller('Blame', h('table.code.blame', {}, h('tbody', {}, rows))), margin.legend());
}

/**
 * @param {Subject} item
 * @param {number} version
 * @param {Finding[]} findings
 */
export function blame({ path, kind }, version, findings) {
	const main = kind === 'skill' ? 'SKILL.md' : path.replace(/.*\//s, '');
	const { file: chosen = main, weak, line } = route().params;
	/** @type {Answer<Blame>} */
	const answer = ask(ofSkill(path, 'blame', version), { file: chosen, weak, mask: 1 }, 'lines');
	/** @type {Answer<Files>} */
	const listed = ask(ofSkill(path, 'files', version), {}, 'files');
	const files = new Set(listed.value?.files.map(f => f.file)).add(chosen);
	const byLine = grouped(findings.filter(f => f.file === chosen), f => `${f.line}`);

	return [
		h('div.tools', {},
			h('select', { name: 'file', 'aria-label': 'File', 'data-live': '' }, Array.from(files, name =>
				h('option', { value: name, selected: name === chosen && '' }, name))),
			h('span.dim', {}, listed.error ?? (files.size > 1 && `of ${count(files.size, 'file')}`)),
			toggle('weak', 'Include what was merely seen')),
		given(answer, b => [
			limits([b]),
			b.lines.length
				? paged(b.lines, some => sheet(some, byLine),
					{ size: PAGE_SIZE, start: Number(line) - 1 || 0 })
				: h('p.none', {}, 'There is no line of text in this file.'),
		]),
	];
}
