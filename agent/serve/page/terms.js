// How each of skilltrail's terms looks. None is told by its colour alone.

import { h, svg } from './dom.js';
import { badge } from './parts.js';
import { to } from './route.js';
import { count, number, short } from './words.js';

/** @type {Record<string, string>} */
export const EVIDENCE = {
	'recorded': 'the writer read the source, and the text or a rare token is shared',
	'replay-confirmed': 'a replay wrote it only when given the source',
	'inferred': 'the text matches, but it is reworded or no read was recorded',
	'unresolved': 'a replay settled nothing',
	'rejected': 'a replay showed that the source was not needed',
};

/** @type {Record<string, string>} */
const LINKS = {
	strong: 'copied text',
	anchor: 'a rare token in common, such as a URL or a command',
	similar: 'reworded text',
	context: 'the writer merely saw it',
};

/** @type {Record<string, Tone>} */
const TONES = {
	unresolved: 'warn', waived: 'warn', unknown: 'warn', refused: 'bad', quarantined: 'bad',
	error: 'bad', warning: 'warn',
};

/**
 * The state of a skill, or the level of a finding.
 * @param {string} word
 * @param {string} [text]
 */
export function standing(word, text = word) {
	return badge(TONES[word] ?? 'plain', text);
}

/**
 * A class of evidence, with the stroke that it has in a graph.
 * @param {string} name
 */
export function evidence(name) {
	return h('span.evidence', { 'data-evidence': name, title: EVIDENCE[name] },
		svg('svg', { width: 22, height: 8, 'aria-hidden': 'true' },
			svg('path.stroke', { d: 'M0 4H22' })),
		name);
}

/** @param {Grades} g */
export function grades(g) {
	return h('span.grades', {}, evidence(g.evidence), ' ',
		h('span.dim', { title: LINKS[g.link] }, g.link));
}

/**
 * @param {string} kind
 * @param {string} locator
 */
export function sourceName(kind, locator) {
	return short(locator) || (kind === 'user' ? 'typed by the user' : 'unnamed');
}

/**
 * The locator is text, never a link: it may lead to what did the harm.
 * @param {string} kind
 * @param {string} locator
 */
export function source(kind, locator) {
	return h('span.source', {}, h('span.kind', {}, kind), ' ',
		h('bdi.locator', {}, sourceName(kind, locator)));
}

/**
 * The tool or relay by which a source's text reached the writer.
 * @param {Origin} o
 */
export function via({ through }) {
	return through && h('span.dim', {}, ' via ', h('bdi', {}, short(through.locator)));
}

/**
 * @param {string} kind
 * @param {string} locator
 */
export function followLink(kind, locator) {
	return kind !== 'user' && kind !== 'agent' && locator && h('a.nowrap', {
		href: to('lineage', { source: locator }), 'aria-label': `Descendants of ${locator}`,
	}, 'Descendants');
}

/**
 * @param {Subject} s
 * @param {Params} params
 */
export function skillLink(s, params = {}) {
	const isFile = s.kind && s.kind !== 'skill';

	// Many projects have a file of one name, so a file goes by its path.
	return h('a.skill', { href: to('skill', { path: s.path, ...params }), title: short(s.path) },
		isFile && [h('span.kind', {}, s.kind), ' '],
		h('bdi', {}, isFile ? short(s.path) : s.skill),
		params.version && h('span.dim', {}, `@${params.version}`));
}

/**
 * As in "2 skills and 1 other file".
 * @param {{skills: number, other_items: number}} n
 */
export function itemCount(n) {
	return count(n.skills, 'skill') + (n.other_items ? ` and ${count(n.other_items, 'other file')}` : '');
}

/** @param {Writer} w */
export function writer(w) {
	const session = w.session ?? '';
	// The first block of a time-ordered UUID is shared for a minute.
	const brief = /^(\w{8}-\w{4})-7\w{3}-[\w-]{17}$|^(\w{8})-\w{4}-[\w-]{22}$/.exec(session);

	if (!w.harness)
		return h('span.dim', {}, 'writer unknown',
			w.process && [', process ', h('bdi', {}, w.process.name ?? w.process.pid)]);
	return h('span', { title: session }, h('bdi', {}, w.harness),
		w.actor !== 'agent' && (w.action ?? w.actor) && ` ${w.action ?? w.actor}`, ' ',
		h('bdi.dim', {}, brief ? brief[1] ?? brief[2] : session),
		w.recovered && h('span.dim', {}, ' (from history)'));
}

/**
 * Who made a version: its writer, or else the author of its commit.
 * @param {Version} v
 */
export function maker(v) {
	if (v.writer.harness || !(v.git || v.brought_by))
		return writer(v.writer);
	return h('span', {},
		v.git && [h('span.dim', {}, v.git.commit.slice(0, 7)), ' ',
			h('bdi', {}, v.git.author?.replace(/ <.*/s, ''))],
		v.brought_by && [v.git && ', ', 'brought by ', writer(v.brought_by)]);
}

/** @param {Version} v */
export function change(v) {
	return h('span.change', { 'data-change': v.change }, v.change,
		v.partial && [' ', badge('warn', 'partial')]);
}

/** @param {Version} v */
export function lineCounts(v) {
	return h('span.counts', {},
		v.added > 0 && h('span.added', {}, `+${number(v.added)}`), ' ',
		v.removed > 0 && h('span.removed', {}, `−${number(v.removed)}`));
}
