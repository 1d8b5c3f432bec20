// Streamlit: an app that boots and answers over a socket, with custom sliders and dropdowns, and a grid on a canvas.

// Each page writes what it was given to a file, which is what confirms a task.
const SCRIPT = `import datetime, json, pathlib, time
import pandas as pd
import streamlit as st


def record(name, **values):
    pathlib.Path(name + ".json").write_text(json.dumps(values, default=str))


def quote():
    st.title("Quote")
    region = st.selectbox("Region", ["North", "South", "East", "West"])
    units = st.slider("Units", 0, 100, 10)
    customer = st.text_input("Customer")
    if st.button("Compute"):
        time.sleep(0.8)
        record("quote", region=region, units=units, customer=customer)
        st.success(f"{customer} owes {units * 7 + len(region)} in {region}")


def booking():
    st.title("Booking")
    with st.form("booking"):
        vessel = st.text_input("Vessel")
        berth = st.selectbox("Berth", [f"Berth {number}" for number in range(1, 401)])
        services = st.multiselect("Services", ["Fuel", "Water", "Power", "Waste", "Pilot"])
        crew = st.number_input("Crew", 1, 50, 2)
        size = st.radio("Size", ["Small", "Medium", "Large"])
        notes = st.text_area("Notes")
        insured = st.checkbox("Insured")
        if st.form_submit_button("Book"):
            record("booking", vessel=vessel, berth=berth, services=services, crew=crew, size=size, notes=notes, insured=insured)
            st.success(f"Booked {berth} for {vessel}")


def stock():
    st.title("Stock")
    table = pd.read_csv("inventory.csv")
    st.dataframe(table, hide_index=True)
    upload = st.file_uploader("Delivery", type="csv")
    if upload:
        total = int(pd.read_csv(upload)["stock"].sum())
        record("delivery", name=upload.name, total=total)
        st.info(f"The delivery holds {total} items")


@st.dialog("Cancel an order")
def cancel():
    reason = st.text_input("Reason")
    if st.button("Confirm"):
        record("cancel", reason=reason)
        st.session_state.cancelled = True
        st.rerun()


def orders():
    st.title("Orders")
    current, past = st.tabs(["Current", "Past"])
    if current.button("Cancel order"):
        cancel()
    if st.session_state.get("cancelled"):
        current.warning("The order was cancelled")
    with past.expander("Last year"):
        st.table(pd.read_csv("orders.csv").set_index("order"))


def assistant():
    st.title("Assistant")
    message = st.chat_input("Your message")
    if message:
        with open("messages.jsonl", "a") as log:
            print(json.dumps(message), file=log)
        st.chat_message("user").text(message)

        def answer():
            for word in f"I have read your message, and its line count is {len(message.splitlines())}.".split():
                time.sleep(0.1)
                yield word + " "

        st.chat_message("assistant").write_stream(answer)


st.navigation([st.Page(page, title=page.__name__.title()) for page in [quote, booking, stock, orders, assistant]]).run()
`;

export const app = {
  registry: 'pip',
  packages: ['streamlit==1.69.0'],
  readyPath: '/_stcore/health',
  data: {
    'app.py': SCRIPT,
    'inventory.csv': 'item,stock\nanchor,18\nbuoy,4731\nrope,260\n',
    'orders.csv': 'order,customer,total\nA-101,Aurora,820\nA-102,Beluga,946\nA-103,Calypso,310\n',
  },
  create: ({ write }, files) => write(files),
  command: ({ port }) => [
    'streamlit',
    'run',
    'app.py',
    '--server.address=127.0.0.1',
    `--server.port=${port}`,
    '--server.headless=true',
    '--server.fileWatcherType=none',
    '--browser.gatherUsageStats=false',
  ],
};

export const tasks = [];
