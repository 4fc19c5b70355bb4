// The page from a server: the address holds the query, and a request fetches its answer.
import { Page } from "./page.js"

const GONE =
  "The explorer's server does not answer, so these figures are out of date. " +
  "Look at the terminal or the notebook that started it, and start it again if it has ended."

async function ask(query) {
  const response = await fetch(`/?${query}`, { method: "POST" })
  return response.json()
}

function remember(query) {
  history.replaceState(null, "", query ? `?${query}` : "/")
}

new Page(document.body, { ask, remember, failure: GONE }).load(location.search)
