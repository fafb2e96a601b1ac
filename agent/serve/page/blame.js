// Where each line of a file came from. A source has a colour and a number.

import { ask, ofSkill } from './api.js';
import { h } from './dom.js';
import { findingTitle } from './findings.js';
import { blind, given, grouped, paged, scroller, toggle } from './parts.js';
import { here, route } from './route.js';
import { followLink, grades, source, sourceName } from './terms.js';
import { clipped, count } from './words.js';

const PAGE_SIZE = 500;
const HUES = 6;
const LOCATOR_WIDTH = 28;

/** @param {Origin} o */
function identity(o) {
	return `${o.kind} ${o.locator}`;
}

/** @param {number} index */
function chip(index) {
	return h(`span.chip.hue${index % HUES}`, {}, index + 1);
}

/** @param {Line} line */
function signature(line) {
	return JSON.stringify([line.version, line.origins.map(o => [identity(o), o.link, o.evidence])]);
}

/**
 * @param {Origin} o
 * @param {number} index
 */
function origin(o, index) {
	const name = sourceName(o.kind, o.locator);

	return h('div.cited', { title: `${o.kind} ${name}` }, chip(index), ' ',
		h('bdi.name.wide', {}, clipped(name.replace(/^https:\/\//, ''), LOCATOR_WIDTH)), ' ', grades(o));
}

/**
 * @param {Line[]} lines
 * @param {(o: Origin) => number} indexOf
 * @param {Map<string, Finding[]>} findings by line
 */
function rows(lines, indexOf, findings) {
	return lines.map((line, i) => {
		const starts = !i || signature(line) !== signature(lines[i - 1]);
		const best = line.origins[0];

		return h(best ? `tr.sourced.hue${indexOf(best) % HUES}` : 'tr', {
			class: starts && 'starts', 'data-line': line.line, 'data-evidence': best?.evidence,
			'aria-current': `${line.line}` === route().params.line && 'location',
		},
		h('td.origin', {}, starts && best ? line.origins.map(o => origin(o, indexOf(o)))
			: starts && h('span.dim', {}, 'no source', h('span.wide', {}, ' found'))),
		h('td.number', {}, starts && h('a', {
			href: here({ version: line.version, tab: 'diff', line: null, page: null }),
			'aria-label': `Written in version ${line.version}`,
		}, `@${line.version}`)),
		h('td.number', {}, line.line),
		h('td', {}, h('div.text', {}, line.text), h('div.remarks', {},
			findings.get(`${line.line}`)?.map(findingTitle))));
	});
}

/**
 * @param {Blame} b
 * @param {Finding[]} findings
 */
function sheet(b, findings) {
	const sources = Array.from(grouped(b.lines.flatMap(line => line.origins), identity));
	const indexes = new Map(sources.map(([name], i) => [name, i]));
	const byLine = grouped(findings.filter(f => f.file === b.file), f => `${f.line}`);
	/** @param {Origin} o */
	const indexOf = o => indexes.get(identity(o)) ?? 0;
	/** @param {Line[]} some */
	const draw = some => h('div.stack', {},
		scroller('Blame', h('table.code.blame', {}, h('tbody', {}, rows(some, indexOf, byLine)))),
		h('ul.plain.legend', { 'aria-label': 'Sources' }, sources.map(([, [o, ...more]], i) =>
			h('li.spaced', {}, chip(i), source(o.kind, o.locator),
				h('span.dim', {}, count(more.length + 1, 'line')), followLink(o.kind, o.locator)))));

	return b.lines.length
		? paged(b.lines, draw, { size: PAGE_SIZE, start: Number(route().params.line) - 1 || 0 })
		: h('p.none', {}, 'There is no line of text in this file.');
}

/**
 * @param {string} path
 * @param {number} version
 * @param {Finding[]} findings
 */
export function blame(path, version, findings) {
	const { file: chosen = 'SKILL.md', weak } = route().params;
	/** @type {Answer<Blame>} */
	const answer = ask(ofSkill(path, 'blame'), { version, file: chosen, weak }, 'lines');
	/** @type {Answer<Files>} */
	const listed = ask(ofSkill(path, 'files'), { version }, 'files');
	const files = new Set(listed.value?.files.map(f => f.file)).add(chosen);

	return [
		h('div.tools', {},
			h('select', { name: 'file', 'aria-label': 'File', 'data-live': '' }, Array.from(files, name =>
				h('option', { value: name, selected: name === chosen && '' }, name))),
			h('span.dim', {}, listed.error ?? (files.size > 1 && `of ${count(files.size, 'file')}`)),
			toggle('weak', 'Include what was merely seen')),
		given(answer, b => [
			b.partial && blind('a version added so much text that only its first 1 MiB was traced.'),
			sheet(b, findings),
		]),
	];
}
