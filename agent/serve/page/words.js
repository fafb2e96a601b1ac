// Numbers, times and paths, as people read them.

const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full' });

let home = '';

/** @param {string} path */
export function setHome(path) {
	home = path;
}

/** @param {string} path */
export function short(path) {
	return home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/** @param {number} n */
export function number(n) {
	return n.toLocaleString('en');
}

/**
 * @param {number} n
 * @param {string} one
 */
export function count(n, one, many = `${one}s`) {
	return `${number(n)} ${n === 1 ? one : many}`;
}

/** @param {number} n */
function two(n) {
	return `${n}`.padStart(2, '0');
}

/** @param {string | Date} time */
export function hour(time) {
	const t = new Date(time);

	return `${two(t.getHours())}:${two(t.getMinutes())}`;
}

/** @param {string | Date} time */
export function moment(time) {
	const t = new Date(time);

	return `${t.getFullYear()}-${two(t.getMonth() + 1)}-${two(t.getDate())} ${hour(t)}`;
}

/** @param {string} time */
export function day(time) {
	return DAY.format(new Date(time));
}

/**
 * Leaves out the middle: the host and the last part say the most.
 * @param {string} text
 * @param {number} width
 */
export function clipped(text, width) {
	const all = Array.from(text), tail = Math.floor(width / 3);

	return all.length <= width
		? text
		: `${all.slice(0, width - tail - 1).join('')}…${all.slice(-tail).join('')}`;
}
