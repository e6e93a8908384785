submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: al1
    :email: al1@example.edu
  - :name: Bo Ng
    :sid: bn2
    :email: bn2@example.edu
  :created_at: 2024-03-01 21:00:00 Z
submission_2:
  :submitters:
  - :name: Cy Oh
    :sid: co3
    :email: co3@example.edu
  :created_at: 2024-03-02 09:00:00 Z
submission_3:
  :submitters:
  - :name: Di Pay
    :sid: dp4
    :email: dp4@example.edu
  :created_at: 2024-03-03 09:00:00 Z
submission_4:
  :submitters:
  - :name: Flo Ray
    :sid: fr6
    :email: fr6@example.edu
  :created_at: 2024-03-01 09:00:00 Z
