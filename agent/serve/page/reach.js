// Which skills each harness will load, and how to mend the routes that fail.

import { ask } from './api.js';
import { h } from './dom.js';
import {
	again, badge, blind, choices, command, empty, filter, filtered, given, grouped, heading, notice, paged,
	table,
} from './parts.js';
import { count, short } from './words.js';

const PLACES_SHOWN = 3;

/**
 * One harness's view of one name.
 * @typedef {{harness: Harness, offers: Offer[], routes: Ruling[]}} Cell
 * @typedef {{name: string, cells: Cell[]}} Row
 */

/** @param {Ruling} r */
function fails(r) {
	return r.verdict !== 'REACHABLE';
}

/**
 * Names with a failing route come first, then the others that have a route.
 * @param {Harness[]} harnesses
 * @returns {Row[]}
 */
function matrix(harnesses) {
	const columns = harnesses.map(harness => ({
		harness,
		offers: grouped(harness.skills, s => s.name),
		routes: grouped(harness.routes, r => r.name),
	}));
	const names = new Set(columns.flatMap(c => [...c.offers.keys(), ...c.routes.keys()]));
	/** @param {Row} row */
	const rank = ({ cells }) => cells.some(c => c.routes.some(fails)) ? 0
		: cells.some(c => c.routes.length) ? 1 : 2;

	return Array.from(names, name => ({
		name,
		cells: columns.map(c => (
			{ harness: c.harness, offers: c.offers.get(name) ?? [], routes: c.routes.get(name) ?? [] })),
	})).sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

/** @param {Cell} c */
function cell({ harness, offers, routes }) {
	const failed = routes.find(fails), offer = offers.find(o => o.offered) ?? offers[0];
	/** @param {string | null} text */
	const reason = text => text && h('div.reason', {}, text);

	if (failed)
		return badge(failed.verdict === 'DUPLICATE' ? 'warn' : 'bad', failed.verdict.toLowerCase());
	if (offer && !offer.offered)
		return [badge('plain', 'not offered'), reason(offer.reason)];
	// What could not be read may switch a skill off, or shadow it.
	if (harness.unreadable.length)
		return badge('warn', offer ? 'offered, unsure' : 'unknown');
	if (!offer && !routes.length)
		return h('span.dim', {}, 'not found');
	return [badge('good', routes.length ? 'reachable' : 'offered'), reason(offer?.reason)];
}

/** @param {Ruling[]} routes that have one fix */
function problem(routes) {
	const [{ fix, compare }] = routes;
	const places = [...new Set(routes.map(r => `${short(r.file)}:${r.line}`))];

	return h('div.problem', {},
		[...new Set(routes.map(r => r.reason))].map(reason => h('div', {}, reason)),
		h('div.dim', {}, `Named in ${places.slice(0, PLACES_SHOWN).join(', ')}`,
			places.length > PLACES_SHOWN && ` and ${places.length - PLACES_SHOWN} more`),
		compare && command(compare),
		fix && command(fix));
}

/**
 * The verdicts on a name, and under them why any route fails, with the fix.
 * @param {Row} row
 */
function skillRows({ name, cells }) {
	const failing = grouped(cells.flatMap(c => c.routes.filter(fails)), r => `${r.fix} ${r.compare}`);

	return [
		h('tr', { 'data-key': `skill ${name}` }, h('th', { scope: 'row' }, h('bdi', {}, name)),
			cells.map(c => h('td', {}, cell(c)))),
		failing.size > 0 && h('tr.problems', { 'data-key': `problems ${name}` },
			h('td', { colspan: cells.length + 1 }, Array.from(failing.values(), problem))),
	];
}

/** @param {Harness[]} group that has one cause */
function whyBlind(group) {
	const [{ cause, unreadable }] = group;
	const text = `${group.map(each => each.harness).join(', ')}: ${cause}`;

	return unreadable.length ? blind(text, unreadable.map(what => h('div', {}, short(what))))
		: notice('plain', 'Nothing to check:', text);
}

/**
 * @param {Harness[]} harnesses
 * @param {string | undefined} show
 */
function verdicts(harnesses, show) {
	const rows = filtered(matrix(harnesses), row => [row.name]).filter(row => !show ||
		row.cells.some(c => show === 'failing' ? c.routes.some(fails) : c.routes.length));
	const blinded = grouped(harnesses.filter(each => each.blind),
		each => JSON.stringify([each.cause, each.unreadable]));
	const notes = harnesses.flatMap(each => each.notes.map(note => `${each.harness}: ${note.text}`));

	return [
		h('div.stack', {}, Array.from(blinded.values(), whyBlind)),
		h('div.tools', {}, filter('Filter by name'),
			choices('Show', 'show',
				[['', 'All'], ['named', 'Named in instructions'], ['failing', 'Failing']])),
		h('div.reach', {}, paged(rows, some => table('Skills by harness',
			['Skill', ...harnesses.map(each => each.harness)], some.map(skillRows)))),
		notes.length > 0 && h('details', {}, h('summary', {}, count(notes.length, 'note')),
			paged(notes, some => h('ul.plain', {}, some.map(note => h('li', {}, note))), { name: 'notes' })),
	];
}

/**
 * @param {Route} route
 * @returns {Page}
 */
export function reach({ params }) {
	/** @type {Answer<Reach>} */
	const answer = ask('reach');

	return {
		title: 'Reach',
		body: [
			heading('Reach', answer.value && h('span.dim', {}, 'What an agent loads when it starts in ',
				h('bdi', {}, short(answer.value.directory))), again('reach', 'Look again')),
			given(answer, ({ harnesses }) => harnesses.length
				? verdicts(harnesses, params.show)
				: empty('Could not look: no harness is in use here',
					'Start the server in the folder of a project, or name a harness:',
					command('skilltrail reach --harness claude-code'))),
		],
	};
}
