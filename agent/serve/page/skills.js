// Every skill and other item, with its state and its open findings.

import { ask } from './api.js';
import { h } from './dom.js';
import { atEachPlace, report, tally, unexamined } from './findings.js';
import { firstSteps } from './health.js';
import { blind, choices, empty, filter, filtered, given, grouped, heading, paged, table } from './parts.js';
import { itemCount, skillLink, standing, writer } from './terms.js';
import { moment, short } from './words.js';

/**
 * @param {Version} v
 * @param {Finding[]} findings
 */
function row(v, findings) {
	return h('tr', { 'data-key': v.path },
		h('td', {}, skillLink(v), h('span.dim', {}, `@${v.version}`)),
		h('td', {}, h('span.badges', {},
			v.state && v.state !== 'clear' && standing(v.state), tally(findings))),
		h('td.dim.nowrap', {}, moment(v.time)),
		h('td.wide', {}, writer(v.writer)),
		h('td.dim.wide', {}, h('bdi', {}, short(v.path.replace(/\/[^/]*$/, '')))));
}

/**
 * @param {Route} route
 * @param {Status} status
 * @returns {Page}
 */
export function skills({ params }, status) {
	/** @type {Answer<Skills>} */
	const answer = ask('skills', {}, 'skills');
	const found = report();
	const findings = grouped(atEachPlace(found.value?.findings ?? []), f => f.path);
	/** @param {Version} v */
	const needsLook = v => findings.get(v.path)?.some(f => f.level !== 'note') ||
		(v.state !== 'clear' && v.state !== 'removed');
	/** @param {Version[]} all */
	const list = all => [
		h('div.tools', {}, filter('Filter by name, kind, folder, writer or state'),
			choices('Show', 'show', [['', 'All'], ['attention', 'Needing a look']]),
			choices('Order', 'order', [['', 'By name'], ['time', 'Newest first']])),
		found.error !== undefined && blind(`for findings: ${found.error}`),
		found.value && unexamined(found.value),
		paged(filtered(all, v => [v.skill, v.kind, short(v.path), v.writer.harness, v.state])
			.filter(v => !params.show || needsLook(v))
			.sort((a, b) => params.order ? b.seq - a.seq
				: Number(b.kind === 'skill') - Number(a.kind === 'skill') || a.skill.localeCompare(b.skill)),
		some => table('Skills', ['Skill', 'Attention', 'Changed', 'Writer.wide', 'Folder.wide'],
			some.map(v => row(v, findings.get(v.path) ?? [])))),
	];

	return {
		title: 'Skills',
		body: [
			heading('Skills', h('span.dim', {}, `${itemCount(status)} in place`,
				!found.time && ' · looking for findings…')),
			given(answer, value => value.skills.length
				? list(value.skills)
				: empty('No skill is recorded yet', ...firstSteps(status))),
		],
	};
}
