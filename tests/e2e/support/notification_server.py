"""A desktop's notification service, on the test's own bus. It prints each notification as a line of JSON."""

import json
import os
import socket
import struct

PATH, INTERFACE, MEMBER, REPLY_SERIAL, DESTINATION, SENDER, SIGNATURE = 1, 2, 3, 5, 6, 7, 8
CALL, RETURN = 1, 2

bus = socket.socket(socket.AF_UNIX)
bus.connect(os.environ["DBUS_SESSION_BUS_ADDRESS"].removeprefix("unix:path="))
incoming = bus.makefile("rb")
serial = 0


def padded(data, size):
    return data + bytes(-len(data) % size)


def write(data, kind, value):
    if kind == "g":
        return data + bytes([len(value)]) + value.encode() + b"\0"
    if kind == "u":
        return padded(data, 4) + struct.pack("<I", value)
    return write(data, "u", len(value)) + value.encode() + b"\0"


def read(data, at, kind):
    if kind == "g":
        return data[at + 1 : at + 1 + data[at]].decode(), at + data[at] + 2
    at += -at % 4
    (number,) = struct.unpack_from("<I", data, at)
    return (number, at + 4) if kind == "u" else (data[at + 4 : at + 4 + number].decode(), at + number + 5)


def send(kind, fields, signature="", values=()):
    global serial
    serial += 1
    header = body = b""
    for code, of, value in [*fields, (SIGNATURE, "g", signature)]:
        header = write(write(padded(header, 8) + bytes([code]), "g", of), of, value)
    for of, value in zip(signature, values):
        body = write(body, of, value)
    bus.sendall(struct.pack("<cBBBIII", b"l", kind, 0, 1, len(body), serial, len(header)) + padded(header, 8) + body)


def ask_bus(member, *body):
    name = "org.freedesktop.DBus"
    fields = [(PATH, "o", "/org/freedesktop/DBus"), (INTERFACE, "s", name), (DESTINATION, "s", name)]
    send(CALL, [*fields, (MEMBER, "s", member)], *body)


bus.sendall(b"\0AUTH EXTERNAL " + str(os.getuid()).encode().hex().encode() + b"\r\n")
incoming.readline()
bus.sendall(b"BEGIN\r\n")
ask_bus("Hello")
ask_bus("RequestName", "su", ["org.freedesktop.Notifications", 0])

shown = 0
while start := incoming.read(16):
    body_length, their_serial, header_length = struct.unpack_from("<III", start, 4)
    header, body = incoming.read(header_length + -header_length % 8), incoming.read(body_length)
    fields, at = {}, 0
    while at < header_length:
        kind, after = read(header, at + 1, "g")
        fields[header[at]], at = read(header, after, kind)
        at += -at % 8
    if fields.get(MEMBER) == "Notify":
        values, at = [], 0
        for kind in "susss":
            value, at = read(body, at, kind)
            values.append(value)
        shown += 1
        send(RETURN, [(REPLY_SERIAL, "u", their_serial), (DESTINATION, "s", fields[SENDER])], "u", [shown])
        print(json.dumps(values[3:]), flush=True)
