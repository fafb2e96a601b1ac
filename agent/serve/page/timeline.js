// Every change to every skill, newest first.

import { ask } from './api.js';
import { h } from './dom.js';
import { firstSteps, health } from './health.js';
import { empty, given, grouped, heading, older, table } from './parts.js';
import { change, itemCount, lineCounts, maker, skillLink } from './terms.js';
import { count, day, hour } from './words.js';

const PAGE_SIZE = 50;

/** @param {Version} v */
function row(v) {
	return h('tr', { 'data-key': v.seq },
		h('td.dim.time', {}, h('time', { datetime: v.time, title: v.time }, hour(v.time))),
		h('td', {}, skillLink(v, { version: v.version, tab: 'diff' })),
		h('td', {}, change(v)),
		h('td.wide', {}, lineCounts(v)),
		h('td', {}, maker(v)));
}

/** @param {Version[]} versions */
function days(versions) {
	return Array.from(grouped(versions, v => day(v.time)), ([name, group]) => [
		h('tr.day', { 'data-key': name }, h('th', { colspan: 5 }, name)),
		group.map(row),
	]);
}

/**
 * @param {Route} route
 * @param {Status} s
 * @returns {Page}
 */
export function timeline({ params }, s) {
	/** @type {Answer<Log>} */
	const log = ask('log', { limit: PAGE_SIZE, cursor: params.cursor });
	const totals = [itemCount(s), count(s.versions, 'version'),
		count(s.sessions, 'session'), count(s.sources, 'source')];

	return {
		title: 'Timeline',
		body: [
			heading('Timeline', h('span.dim', {}, totals.join(' · '))),
			h('div.columns', {},
				given(log, ({ versions, next }) => versions.length || params.cursor
					? h('div.paged', {},
						table('Changes', ['Time', 'Skill', 'Change', 'Lines.wide', 'Writer'], days(versions)),
						older(next))
					: empty('Nothing is recorded yet', ...firstSteps(s))),
				health(s)),
		],
	};
}
