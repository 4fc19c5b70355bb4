// The browser's half of the page. A control changes the query, and Python answers it: see page.py.

const FRAME_MILLISECONDS = 150

export class Page {
  // link.ask(query) promises an answer, link.remember(query) keeps the query for a reload, and
  // link.failure is the sentence for a query that gets no answer.
  constructor(root, link) {
    this.root = root.querySelector(".explorer")
    this.link = link
    this.query = new URLSearchParams()
    this.written = {}
    this.asking = false
    this.playing = false
    this.connectSettings()
    this.connectPlayer()
    this.find("#copy").onclick = () => this.copyCode()
  }

  find(selector) {
    return this.root.querySelector(selector)
  }

  findAll(selector) {
    return [...this.root.querySelectorAll(selector)]
  }

  connectSettings() {
    for (const button of this.findAll(".scene, #reset")) {
      button.onclick = () => this.load(button.value)
    }
    for (const box of this.findAll("#teachers input")) box.onchange = () => this.tickTeacher(box)
    for (const slider of this.findAll(".slider input")) slider.oninput = () => this.move(slider)
    for (const list of this.findAll("select")) {
      list.onchange = () => this.change(list.name, list.value)
    }
  }

  connectPlayer() {
    const bar = this.find("#step")
    const pauseAt = (step) => {
      this.setPlaying(false)
      this.goTo(step)
    }
    bar.oninput = () => pauseAt(bar.valueAsNumber)
    this.find("#back").onclick = () => pauseAt(bar.valueAsNumber - 1)
    this.find("#forward").onclick = () => pauseAt(bar.valueAsNumber + 1)
    this.find("#play").onclick = () => {
      this.setPlaying(!this.playing)
      if (this.playing && bar.value === bar.max) this.goTo(0)
      else this.update()
    }
  }

  load(query) {
    this.setPlaying(false)
    this.query = new URLSearchParams(query)
    this.update()
  }

  change(name, value) {
    this.query.set(name, value)
    this.update()
  }

  // Whoever ticks a teacher wants to see it, so it becomes the one in detail.
  tickTeacher(box) {
    const chosen = this.findAll("#teachers input:checked").map((each) => each.value)
    this.query.delete("teacher")
    for (const name of chosen.length ? chosen : [""]) this.query.append("teacher", name)
    if (box.checked) this.query.set("detail", box.value)
    else if (this.query.get("detail") === box.value) this.query.delete("detail")
    this.update()
  }

  move(slider) {
    const stop = JSON.parse(slider.dataset.stops)[slider.value]
    this.reportValue(slider, stop)
    if (slider.id === "steps") {
      this.query.delete("step")
      this.placeBar(stop.value, stop.value)
    }
    this.change(slider.id, stop.value)
  }

  goTo(step) {
    const bar = this.find("#step")
    bar.value = step // The bar keeps it within the run.
    this.change("step", bar.value)
  }

  // One query is under way at a time. If the controls have moved on by its answer, ask again.
  async update() {
    if (this.asking) return
    this.asking = true
    this.setStatus("computing")
    try {
      let query, answer
      while (query !== String(this.query)) {
        query = String(this.query)
        answer = await this.link.ask(query)
        this.showRun(answer)
      }
      this.show(answer)
    } catch (error) {
      console.error(error)
      this.setPlaying(false)
      this.setStatus("failed")
    }
    this.asking = false
    if (this.playing) this.scheduleFrame()
    else this.link.remember(String(this.query))
  }

  show(answer) {
    this.query = new URLSearchParams(answer.query)
    this.showRun(answer)
    this.showControls(answer)
    this.setStatus("ready")
  }

  // A part that has not changed is left alone, so that it keeps its selection and is not read
  // aloud again.
  showRun({ text, html }) {
    for (const [property, parts] of [["textContent", text], ["innerHTML", html]]) {
      for (const [id, content] of Object.entries(parts)) {
        if (this.written[id] !== content) this.find(`#${id}`)[property] = content
        this.written[id] = content
      }
    }
  }

  showControls(answer) {
    for (const box of this.findAll("#teachers input")) {
      box.checked = answer.chosen.includes(box.value)
    }
    for (const slider of this.findAll(".slider input")) {
      slider.value = answer.sliders[slider.id].index
      this.reportValue(slider, answer.sliders[slider.id])
    }
    for (const list of this.findAll("select")) list.value = answer[list.name]
    for (const button of this.findAll(".scene")) {
      button.setAttribute("aria-pressed", button.textContent === answer.scene)
    }
    this.placeBar(answer.step, answer.steps)
    this.find("#copied").textContent = ""
  }

  reportValue(slider, { value, label }) {
    slider.setAttribute("aria-valuenow", value)
    slider.setAttribute("aria-valuetext", label)
    this.find(`#${slider.id}-value`).textContent = label
  }

  placeBar(step, steps) {
    Object.assign(this.find("#step"), { max: steps, value: step })
  }

  setStatus(status) {
    this.root.dataset.status = status
    this.find("#failure").textContent = status === "failed" ? this.link.failure : ""
    if (status === "failed") this.find("#failure").scrollIntoView({ block: "nearest" })
  }

  setPlaying(playing) {
    clearTimeout(this.nextFrame)
    this.playing = playing
    this.find("#play").textContent = playing ? "Pause" : "Play"
  }

  scheduleFrame() {
    const bar = this.find("#step")
    clearTimeout(this.nextFrame)
    this.nextFrame = setTimeout(() => {
      if (bar.valueAsNumber + 1 >= Number(bar.max)) this.setPlaying(false)
      this.goTo(bar.valueAsNumber + 1)
    }, FRAME_MILLISECONDS)
  }

  async copyCode() {
    try {
      await navigator.clipboard.writeText(this.find("#code").textContent)
      this.find("#copied").textContent = "The code is copied."
    } catch {
      this.find("#copied").textContent = "The browser refused. Select the code, and copy it."
    }
  }
}
