def chat(title, month, *turns):
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(turns)]
    date = f"2026-{month:02}-10T12:00:00Z"
    return {"id": title, "title": title, "created_at": date, "messages": messages}
