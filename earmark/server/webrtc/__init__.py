"""The Realtime protocol over WebRTC. Needs the `webrtc` extra."""
