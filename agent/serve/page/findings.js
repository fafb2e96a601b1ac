// The open findings of `report`.

import { ask } from './api.js';
import { h } from './dom.js';
import { firstSteps } from './health.js';
import { blind, choices, command, empty, filter, filtered, given, heading, paged } from './parts.js';
import { commandLine } from './shell.js';
import { followLink, grades, itemCount, skillLink, source, standing, via } from './terms.js';
import { count, short } from './words.js';

const LEVELS = ['error', 'warning', 'note'];
const COPIES_SHOWN = 20;
const UNEXAMINED_SHOWN = 5;

/**
 * @param {string} [skill]
 * @returns {Answer<Findings>}
 */
export function report(skill) {
	return ask('report', { skill }, 'findings');
}

/**
 * Each finding once for each of its copies, but not for the stale ones.
 * @param {Finding[]} list
 */
export function atEachPlace(list) {
	return list.flatMap(f => f.copies.filter(c => !c.stale).map(c => ({ ...f, ...c })));
}

/** @param {Finding[]} list */
export function tally(list) {
	return LEVELS.map(level => {
		const n = new Set(list.filter(f => f.level === level).map(f => f.id)).size;

		return n > 0 && standing(level, count(n, level));
	});
}

/** @param {Findings} r */
export function unexamined({ unexamined: all }) {
	return all.length > 0 && blind(
		all.slice(0, UNEXAMINED_SHOWN).map(what => h('div', {}, what)),
		all.length > UNEXAMINED_SHOWN && `and ${all.length - UNEXAMINED_SHOWN} more`);
}

/** @param {Finding} f */
export function findingTitle(f) {
	return h('div', {}, standing(f.level, f.rule), ' ', f.summary,
		f.detail && h('span.dim', {}, `; ${f.detail}`));
}

/**
 * A plugin's own files are not on record, and so have no page.
 * @param {FindingPlace} p
 */
function place(p) {
	return [
		p.kind === 'plugin' ? [h('span.kind', {}, p.kind), ' ', h('bdi', { title: short(p.path) }, p.skill)]
			: skillLink(p, { version: p.version, file: p.line > 0 && p.file, line: p.line }),
		' ', h('bdi.dim', {}, p.file, p.line > 0 && `:${p.line}`),
	];
}

/** @param {FindingPlace[]} others */
function copies(others) {
	return others.length > 0 && h('details', {},
		h('summary', {}, `Also in ${count(others.length, 'other place')}`),
		others.slice(0, COPIES_SHOWN).map(p =>
			h('div', {}, place(p), p.stale && h('span.dim', {}, ' · no longer loaded'))),
		others.length > COPIES_SHOWN && h('div.dim', {}, `and ${others.length - COPIES_SHOWN} more`));
}

/** @param {Finding} f */
function item(f) {
	const o = f.origin;

	return h('li.finding', { 'data-key': f.id },
		h('div', {}, place(f), h('span.dim', {}, ` · ${f.level}`)),
		findingTitle(f),
		f.text && h('pre.quote', {}, f.text),
		o && h('div.spaced', {}, source(o.kind, o.locator), via(o),
			o.via && h('span.dim', {}, 'through ', h('bdi', {}, o.via)),
			grades(o), followLink(o.kind, o.locator)),
		h('div.dim', {}, h('bdi', {}, f.provenance)),
		copies(f.copies.slice(1)),
		h('details', {}, h('summary', {}, 'Acknowledge'),
			h('p', {}, 'To accept it, run this with your reason at the end:'),
			command(`${commandLine('acknowledge', f.id.slice(0, 12), '--reason')} `)));
}

/** @param {Finding[]} all */
export function findingList(all) {
	return paged(all, some => h('ul.box.rows', {}, some.map(item)), { size: 25 });
}

/**
 * @param {Route} route
 * @param {Status} status
 * @returns {Page}
 */
export function findings({ params }, status) {
	const answer = report(), r = answer.value;
	/** @param {Finding[]} all */
	const list = all => [
		h('div.tools', {}, filter('Filter by skill, rule, text or source'),
			choices('Level', 'level',
				[['', 'All'], ['error', 'Errors'], ['warning', 'Warnings'], ['note', 'Notes']])),
		findingList(filtered(all, f => [f.rule, f.text, f.origin?.locator, f.provenance,
			...f.copies.flatMap(c => [c.skill, short(c.path)])])
			.filter(f => !params.level || f.level === params.level)),
	];

	return {
		title: 'Findings',
		body: [
			heading('Findings', r && h('span.badges', {}, tally(r.findings)),
				r && r.acknowledged > 0 && h('span.dim', {}, `${r.acknowledged} acknowledged`)),
			given(answer, value => [
				unexamined(value),
				!value.skills && !value.other_items &&
					empty('There is no skill to examine', ...firstSteps(status)),
				value.findings.length > 0 && list(value.findings),
				value.skills + value.other_items > 0 && !value.findings.length && !value.unexamined.length &&
					empty('No open finding', `The rules were run on ${itemCount(value)}.`),
			]),
		],
	};
}
