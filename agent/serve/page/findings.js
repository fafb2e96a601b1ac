// The open findings of `report`.

import { ask } from './api.js';
import { h } from './dom.js';
import { firstSteps } from './health.js';
import { blind, choices, command, empty, filter, filtered, given, heading, paged } from './parts.js';
import { commandLine } from './shell.js';
import { followLink, grades, itemCount, skillLink, source, standing } from './terms.js';
import { count, short } from './words.js';

const LEVELS = ['error', 'warning', 'note'];
const UNEXAMINED_SHOWN = 5;

/**
 * @param {string} [skill]
 * @returns {Answer<Findings>}
 */
export function report(skill) {
	return ask('report', { skill }, 'findings');
}

/** @param {Finding[]} list */
export function tally(list) {
	return LEVELS.map(level => {
		const n = list.filter(f => f.level === level).length;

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

/** @param {Finding} f */
function item(f) {
	const o = f.origin;

	return h('li.finding', { 'data-key': `${f.id} ${f.line}` },
		h('div', {}, skillLink(f, { version: f.version, file: f.line > 0 && f.file, line: f.line }), ' ',
			h('bdi.dim', {}, f.file, f.line > 0 && `:${f.line}`), h('span.dim', {}, ` · ${f.level}`)),
		findingTitle(f),
		f.text && h('pre.quote', {}, f.text),
		o && h('div.spaced', {}, source(o.kind, o.locator),
			o.via && h('span.dim', {}, 'through ', h('bdi', {}, o.via)),
			grades(o), followLink(o.kind, o.locator)),
		h('details', {}, h('summary', {}, 'Acknowledge'),
			h('p', {}, 'To accept it, run this with your reason at the end:'),
			command(`${commandLine('acknowledge', f.id.slice(0, 12), '--reason')} `)));
}

/** @param {Finding[]} all */
export function findingList(all) {
	const gravestFirst = [...all].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));

	return paged(gravestFirst, some => h('ul.box.rows', {}, some.map(item)), { size: 25 });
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
		findingList(filtered(all, f => [f.skill, short(f.path), f.rule, f.text, f.origin?.locator])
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
