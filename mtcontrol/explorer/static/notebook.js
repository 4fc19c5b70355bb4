
// The page in a notebook. notebook.py puts this file after page.js.

// A kernel that is busy and one that has ended are equally silent.
const PATIENCE_MILLISECONDS = 4000
const SILENT =
  "The notebook's kernel has not answered, so these figures are out of date. " +
  "If it is busy, wait for it. If it was stopped or restarted, run this cell again."

export function render({ model, el }) {
  const waiting = new Map()
  model.on("msg:custom", ({ query, answer }) => waiting.get(query)?.(answer))

  async function ask(query) {
    const timer = setTimeout(() => page.setStatus("failed"), PATIENCE_MILLISECONDS)
    const answer = await new Promise((resolve) => {
      waiting.set(query, resolve)
      model.send_msg(query)
    })
    waiting.delete(query)
    clearTimeout(timer)
    return answer
  }

  el.innerHTML = model.html
  // The address belongs to Jupyter, so the query is not kept in it.
  const page = new Page(el, { ask, remember() {}, failure: SILENT })
  page.show(model.first)
}
